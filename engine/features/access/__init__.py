"""Access control: roles, users, and the statements that grant privileges and show them.

An object keeps the grants on it, and a role keeps who holds it as grants of USAGE. `runtime/rights.py` checks them.
"""
