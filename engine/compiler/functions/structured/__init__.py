"""Functions of structured ARRAYs, OBJECTs and MAPs. `conversions/structured.py` says how those are held."""
