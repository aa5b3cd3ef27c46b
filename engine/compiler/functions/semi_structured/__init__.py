"""Functions of VARIANT, OBJECT and ARRAY."""
