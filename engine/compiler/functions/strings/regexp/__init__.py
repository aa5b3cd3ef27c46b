"""The REGEXP_ functions, which match as POSIX says: of the matches that start first, the longest."""
