"""Objects that reach a cloud or govern signing in. They are stored and shown, and have no effect.

`kinds.py` is the table of kinds and their options. `statements.py` gives every kind in it the same statements.
"""
