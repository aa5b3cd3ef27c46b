"""Where a parsed name or literal stands in its statement's text."""

from sqlglot import exp


def span_in_text(node: exp.Expr) -> slice | None:
    """None for a node that sqlglot made up, which was never written."""
    return slice(node.meta["start"], node.meta["end"] + 1) if "start" in node.meta else None
