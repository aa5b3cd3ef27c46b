"""File formats: their options, and the objects that name them."""
