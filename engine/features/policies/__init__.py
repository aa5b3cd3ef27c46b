"""The statements and functions of masking and row access policies. `compiler/binder/policies.py` applies them."""
