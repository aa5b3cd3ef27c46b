"""When a graph runs, and how. Scheduled, triggered and manual runs all take the one path."""
