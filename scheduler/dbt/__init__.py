"""dbt projects as objects, which real dbt runs in a child process."""
