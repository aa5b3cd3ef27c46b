"""When dynamic tables refresh, what state each is in, and what happened."""
