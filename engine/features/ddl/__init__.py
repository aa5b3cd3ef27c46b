"""CREATE, ALTER, DROP, SHOW and DESCRIBE for each kind of object."""
