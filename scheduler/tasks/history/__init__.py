"""What ran: the records, their one recorder, and the relations that show them."""
