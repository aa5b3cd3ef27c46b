"""SNOWPOND.LOCAL.LINEAGE: which objects feed which."""
