"""From staged files to rows that DuckDB can scan. Start at `scans`."""
