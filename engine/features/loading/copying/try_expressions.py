"""DuckDB's TRY around any expression, so that an error in it costs one row and not the whole load."""

from sqlglot import exp

from snowpond.engine.duck import sql


def can_be_tried(tree: sql.Tree) -> bool:
    """DuckDB cannot try a subquery or what is volatile, so an error in one ends the statement."""
    return not (sql.is_volatile(catchable(tree)) or tree.find(exp.Select))


def tried(tree: sql.Tree) -> sql.Tree:
    """The struct `{v: tree}`, or NULL if computing it fails."""
    return sql.template("TRY({'v': $1})", catchable(tree))


def catchable(tree: sql.Tree) -> sql.Tree:
    """`tree`, with a cast that fails in place of each `sql.fail`, which DuckDB's TRY refuses to hold."""

    def soften(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Anonymous) and node.name == "error":
            return sql.template("CASE WHEN CAST('failed' AS BOOLEAN) THEN NULL END")
        return node

    return tree.transform(soften)
