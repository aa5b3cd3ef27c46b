"""What a dynamic table holds, and one refresh of it. When to refresh is the scheduler's part."""
