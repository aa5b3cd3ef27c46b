"""Points in a table's history: AT and BEFORE, change tracking, and a stream's offset."""
