"""JavaScript procedures and functions, on QuickJS in a process of its own."""
