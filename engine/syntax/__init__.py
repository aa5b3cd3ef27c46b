"""From text to tokens, names, options and sqlglot trees. Nothing here knows the catalog."""
