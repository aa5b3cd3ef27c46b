"""What a drill or a test may do to a pipeline on purpose: make a statement fail, or fix the order of tasks."""
