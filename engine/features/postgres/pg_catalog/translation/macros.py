"""The pieces of DuckDB's SQL in `functions.toml`."""

from functools import cache

from sqlglot import exp

from snowpond.engine.base.errors import Condition
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.facts import facts


def expand(macro: str, *arguments: sql.Tree) -> sql.Tree:
    return fill(facts("functions")["macros"][macro], *arguments)


def fill(template: str, *arguments: sql.Tree) -> sql.Tree:
    """A template may call the macros, and `fail('CONDITION', message...)`."""
    by_position = {str(position): argument for position, argument in enumerate(arguments, 1)}

    def argument(node: sql.Tree) -> sql.Tree | None:
        return sql.operand(by_position[node.name]) if type(node) is exp.Placeholder and node.name.isdecimal() else None

    return sql.operand(sql.replaced(_expanded(template), argument))


@cache
def _expanded(template: str) -> sql.Tree:
    def macro(node: sql.Tree) -> sql.Tree | None:
        if isinstance(node, exp.Anonymous) and (node.name == "fail" or node.name in facts("functions")["macros"]):
            arguments = [sql.replaced(argument, macro) for argument in node.expressions]
            if node.name == "fail":
                return sql.fail(Condition[arguments[0].name], *arguments[1:])
            return expand(node.name, *arguments)
        return None

    return sql.replaced(sql.template(template), macro)
