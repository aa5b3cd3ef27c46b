"""Format models for numbers, such as `$9,999.00`: reading a model, and printing and parsing numbers by it."""
