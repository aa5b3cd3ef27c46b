"""Tables: their columns and constraints, and the statements that make and change them."""
