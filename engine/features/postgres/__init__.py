"""What only PostgreSQL has, and dbt-postgres writes."""
