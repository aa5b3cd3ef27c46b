"""What all kinds of object share: CREATE, ALTER, DROP, CLONE and SHOW."""
