"""CONNECT BY, as a recursive common table expression that carries each row's level, root values and paths."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import BIGINT, TEXT
from snowpond.engine.compiler.binder.calls import Call, apply
from snowpond.engine.compiler.binder.expressions import bind, condition, expression_rule
from snowpond.engine.compiler.binder.function_table import UNBOUND, function
from snowpond.engine.compiler.binder.grouping import refuse_aggregates
from snowpond.engine.compiler.binder.joins import sources_read
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import call_name, only

_PATH = "SYS_CONNECT_BY_PATH"


@expression_rule(exp.Prior, exp.ConnectByRoot)
def bind_hierarchical(node: exp.Expr, scope: Scope) -> BoundExpr:
    if id(node) not in scope.computed:
        what = "PRIOR" if isinstance(node, exp.Prior) else "CONNECT_BY_ROOT" if node.key != "anonymous" else _PATH
        raise invalid(f"{what} is allowed only with CONNECT BY", Condition.SYNTAX)
    return scope.computed[id(node)]


@function(_PATH, UNBOUND)
def path(call: Call, column: exp.Expr, separator: exp.Expr) -> BoundExpr:
    assert call.node
    return bind_hierarchical(call.node, call.scope)


def bind_connect_by(
    query: exp.Select, clauses: dict[str, Any], conditions: Sequence[exp.Expr], scope: Scope
) -> tuple[dict[str, Any], list[exp.Expr]]:
    """Put the hierarchy in place of the sources of `scope`. Returns its `from_`, and the conditions that follow it."""
    connect, unique = query.args["connect"], scope.context.unique
    only(connect, "start", "connect")
    joining = [node for node in conditions if len(scope.sources) > 1 and _is_join(node, scope)]
    entries = [*(entry for source in scope.sources for entry in source.entries), *scope.columns]
    slots = {entry.value.tree: unique("o") for entry in entries}
    where = sql.all_of([condition(node, scope) for node in joining])
    rows = exp.Select(expressions=[sql.alias(*pair) for pair in slots.items()], where=exp.Where(this=where), **clauses)
    label, level, root, child, parent, result = (unique(prefix) for prefix in "wossss")

    def seen_as(alias: str, depth: sql.Tree) -> Scope:
        def moved(entry: Entry) -> Entry:
            return replace(entry, value=BoundExpr(sql.column(slots[entry.value.tree], alias), entry.value.type))

        sources = [replace(s, alias=alias, entries=[moved(entry) for entry in s.entries]) for s in scope.sources]
        columns = [moved(entry) for entry in scope.columns]
        if all(entry.name != "LEVEL" for entry in columns):
            columns.append(Entry("LEVEL", BoundExpr(depth, BIGINT), hidden=True))
        return replace(scope, sources=sources, columns=columns, computed={})

    depths = sql.cast(sql.literal(1), BIGINT), sql.template("$1 + 1", sql.column(level, parent))
    at_root, at_child = seen_as(root, depths[0]), seen_as(child, depths[1])
    at_parent, at_end = (seen_as(alias, sql.column(level, alias)) for alias in (parent, result))
    first = [sql.alias(depths[0], level), *(sql.column(slot, root) for slot in slots.values())]
    later = [depths[1], *(sql.column(slot, child) for slot in slots.values())]
    for node in _carried(query):
        slot = unique("o")
        start, step = _accumulation(node, at_root, at_child)
        first.append(sql.alias(start.exact(), slot))
        later.append(step(BoundExpr(sql.column(slot, parent), start.type)).tree)
        scope.computed[id(node)] = BoundExpr(sql.column(slot, result), start.type)
    at_child.computed = {id(node): _prior(node, at_parent) for node in connect.find_all(exp.Prior)}
    is_root = condition(connect.args["start"], at_root) if connect.args.get("start") else exp.true()
    descends = refuse_aggregates(condition(connect.args["connect"], at_child), "CONNECT BY")
    roots = sql.select(first, sql.aliased(rows, root), refuse_aggregates(is_root, "START WITH"))
    join = exp.Join(this=sql.aliased(sql.table(label), parent), on=descends)
    levels = sql.union_all(roots, sql.select(later, sql.aliased(rows, child), joins=[join]))
    whole = sql.with_common_tables(
        sql.select([exp.Star()], sql.table(label)), [sql.common_table(label, levels, recursive=True)]
    )
    scope.sources, scope.columns = at_end.sources, at_end.columns
    return {"from_": exp.From(this=sql.aliased(whole, result))}, [node for node in conditions if node not in joining]


def _prior(node: exp.Prior, at_parent: Scope) -> BoundExpr:
    # sqlglot takes PRIOR to reach over all of `PRIOR a + b`.
    if isinstance(node.this, exp.Binary) and len(list(node.this.find_all(exp.Column))) > 1:
        raise unsupported("PRIOR before an operation on several columns", "Use parentheses to say what it covers.")
    return bind(node.this, at_parent)


def _is_join(node: exp.Expr, scope: Scope) -> bool:
    if _carried(node) or any(column.name.upper() == "LEVEL" for column in node.find_all(exp.Column)):
        return False
    return len(sources_read(condition(node, scope), scope.sources)) > 1


def _carried(query: exp.Expr) -> list[exp.Expr]:
    """The nodes whose values are handed down from parent to child."""
    return [
        node
        for node in query.walk(prune=lambda node: isinstance(node, exp.Select) and node is not query)
        if isinstance(node, exp.ConnectByRoot) or (isinstance(node, exp.Anonymous) and call_name(node) == _PATH)
    ]


def _accumulation(
    node: exp.Expr, at_root: Scope, at_child: Scope
) -> tuple[BoundExpr, Callable[[BoundExpr], BoundExpr]]:
    """The value at a root, and the way from a parent's value to its child's."""
    if isinstance(node, exp.ConnectByRoot):
        return bind(node.this, at_root), lambda inherited: inherited
    if len(node.expressions) != 2:
        raise invalid(f"{_PATH} takes a column and a separator", Condition.UNDEFINED_FUNCTION)

    def extended(so_far: BoundExpr, scope: Scope) -> BoundExpr:
        column, separator = node.expressions
        return replace(apply("||", scope, apply("||", scope, so_far, separator), column), type=TEXT)

    return extended(literal(""), at_root), lambda inherited: extended(inherited, at_child)
