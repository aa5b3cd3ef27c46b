"""What PostgreSQL 15 has: its types, the columns of its catalogs, and its rules for names."""
