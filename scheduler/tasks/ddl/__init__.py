"""CREATE, ALTER, DROP and SHOW of tasks."""
