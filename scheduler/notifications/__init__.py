"""Emails and notifications. They all go to the outbox: nothing leaves the machine, and no webhook is contacted."""
