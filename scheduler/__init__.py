"""Runs tasks, refreshes of dynamic tables, pipes and dbt projects when they are due, and keeps their history."""
