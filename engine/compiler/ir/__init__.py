"""What the compiler works with: bound expressions and relations, and the context of one compilation."""
