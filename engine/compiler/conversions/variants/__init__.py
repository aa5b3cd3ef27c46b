"""VARIANT, OBJECT and ARRAY. `duck.tags` describes their stored form."""
