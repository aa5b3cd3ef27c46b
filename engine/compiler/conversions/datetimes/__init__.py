"""Time zones, and the formats in which dates and times are read and written."""
