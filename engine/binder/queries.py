"""Binds a query. Each kind of query has a rule under `@binds_query`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Rows
from snowpond.engine.conversions.rules import cast
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid, unsupported
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import only, spelling
from snowpond.engine.types import SqlType

Rule = TypeVar("Rule", bound=Callable[[Any, Scope], Rows])
_RULES: dict[type[exp.Expr], Callable[[Any, Scope], Rows]] = {}


def binds_query(*node_types: type[exp.Expr]) -> Callable[[Rule], Rule]:
    """The rule gets a new, empty scope that sees the query's common table expressions."""

    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(node_types, rule))
        return rule

    return register


def bind_query(node: exp.Expr, outer: Scope) -> Rows:
    if type(node) not in _RULES:
        raise unsupported(f"The query {spelling(node)[:80]}")
    scope = outer.inner()
    definitions = bind_with(node.args["with_"], scope) if node.args.get("with_") else None
    rows = _RULES[type(node)](node, Scope(scope.context, scope, is_query=True))
    return Rows(with_definitions(rows.tree, definitions), rows.fields)


def bind_with(clause: exp.With, scope: Scope) -> exp.With:
    """Make the common table expressions visible in `scope`."""
    only(clause, "expressions")
    definitions = []
    for cte in clause.expressions:
        only(cte, "this", "alias")
        rows, label = aliased_columns(bind_query(cte.this, scope), cte.args["alias"]), scope.context.unique("w")
        scope.tables[Ident.of(cte.args["alias"].this).text] = _reader(Rows(sql.table(label), rows.fields))
        definitions.append(exp.CTE(this=rows.tree, alias=exp.TableAlias(this=sql.name(label))))
    return exp.With(expressions=definitions)


def with_definitions(query: sql.Tree, definitions: exp.With | None) -> sql.Tree:
    return sql.select([exp.Star()], exp.Subquery(this=query), with_=definitions) if definitions else query


def aliased_columns(rows: Rows, alias: exp.Expr | None) -> Rows:
    """`rows`, with the column names of `AS t (a, b)`."""
    names = [Ident.of(column) for column in (alias and alias.args.get("columns")) or ()]
    if len(names) > len(rows.fields):
        raise invalid(f"{len(names)} column names were given for {len(rows.fields)} columns", State.SYNTAX)
    return rows.renamed([(name.text, name.quoted) for name in names]) if names else rows


def converted(context: Context, rows: Rows, types: Sequence[SqlType]) -> Rows:
    """A query for `rows`, with its columns cast to `types`."""
    alias = context.unique("s")
    fields = [replace(field, type=type_) for field, type_ in zip(rows.fields, types, strict=True)]
    items = [
        sql.alias(cast(context, old.read(alias), new.type).exact(), new.slot)
        for old, new in zip(rows.fields, fields, strict=True)
    ]
    return Rows(sql.select(items, sql.aliased(rows.tree, alias)), fields)


def _reader(rows: Rows) -> Callable[[], Rows]:
    return lambda: rows
