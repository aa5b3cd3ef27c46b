"""SELECT, VALUES, WITH and the set operations, whole or as subqueries."""

from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.features.postgres.pg_catalog.translation import sources
from snowpond.engine.features.postgres.pg_catalog.translation.calls import is_in_section
from snowpond.engine.features.postgres.pg_catalog.translation.casts import cast, common_type, known, physically, unified
from snowpond.engine.features.postgres.pg_catalog.translation.expressions import as_type, ordered, translate
from snowpond.engine.features.postgres.pg_catalog.translation.parsing import name_of, written
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Field, Query, Range, Scope, Term
from snowpond.engine.syntax.trees import only

_ENDINGS = ("with_", "order", "limit", "offset")


def translate_query(node: exp.Expr, outer: Scope, *, open_types: bool = False) -> Query:
    """With `open_types`, a column that is a bare literal is left of unknown type, for a set operation to settle."""
    scope = outer.inner()
    definitions = _common_tables(node.args["with_"], scope) if node.args.get("with_") else []
    if isinstance(node, exp.Select):
        query = _select(node, scope, open_types)
    else:
        query = _unordered(node, scope, open_types)
        if any(node.args.get(key) for key in _ENDINGS[1:]):
            rows = opened(query, scope)
            terms = scope.star(None)
            query = projected(terms, rows, **_endings(node, terms, scope))
    return Query(sql.with_common_tables(query.tree, definitions), query.fields)


def opened(query: Query, scope: Scope) -> sql.Tree:
    """The query as an item of FROM, with its columns in `scope`."""
    scope.ranges.append(Range("", alias := scope.translation.unique("s"), query.fields))
    return sql.aliased(query.tree, alias)


def single_column(node: exp.Expr, scope: Scope) -> tuple[sql.Tree, Term]:
    """A subquery as an item of FROM, and its column."""
    inner = scope.inner()
    return opened(_of_one_column(node, scope), inner), inner.star(None)[0]


@translate.register
def scalar(node: exp.Subquery | exp.Select | exp.SetOperation, scope: Scope) -> Term:
    query = _of_one_column(node, scope)
    return Term(exp.Subquery(this=query.tree), query.fields[0].type, query.fields[0].name)


@translate.register
def collected(node: exp.ToArray, scope: Scope) -> Term:
    """`ARRAY(SELECT ...)`."""
    query = _of_one_column(node.this, scope)
    return Term(sql.call("ARRAY", query.tree), query.fields[0].type.array(), "array")


@translate.register
def exists(node: exp.Exists, scope: Scope) -> Term:
    return Term(exp.Exists(this=translate_query(node.this, scope).tree), pg_type("bool"), "exists")


def _of_one_column(node: exp.Expr, scope: Scope) -> Query:
    query = translate_query(node, scope)
    if len(query.fields) != 1:
        raise invalid("The subquery must have only one column", Condition.SYNTAX)
    return query


def _select(node: exp.Select, scope: Scope, open_types: bool) -> Query:
    only(node, "expressions", "from_", "joins", "where", "group", "having", "distinct", *_ENDINGS)
    rows = node.args.get("from_") and sources.joined(node.args["from_"].this, node.args.get("joins") or (), scope)
    items = [exp.Null()] if isinstance(node.parent, exp.Exists) and not node.expressions else node.expressions
    terms = [term for item in items for term in _items(item, scope)]
    if not terms:
        raise unsupported("A query with no columns")
    terms = terms if open_types else [known(term, scope) for term in terms]
    clauses = _endings(node, terms, scope)
    if where := node.args.get("where"):
        clauses["where"] = as_type(where.this, "bool", scope)
    if group := node.args.get("group"):
        only(group, "expressions")
        clauses["group"] = exp.Group(
            expressions=[_key(each, terms, scope, grouping=True) for each in group.expressions]
        )
    if having := node.args.get("having"):
        clauses["having"] = exp.Having(this=as_type(having.this, "bool", scope))
    if distinct := node.args.get("distinct"):
        on = distinct.args.get("on")
        keys = on and exp.Tuple(expressions=[_key(each, terms, scope) for each in on.expressions or [on.this]])
        clauses["distinct"] = exp.Distinct(on=keys)
    calls = {name for term in terms for name in _calls(term.tree)}
    if group or having or any(is_in_section(name, "aggregates") for name in calls):
        _check_grouped(terms, clauses["group"].expressions if group else [], scope)
    elif node.parent is None and "unnest" not in calls and not (distinct or "order" in clauses):
        clauses["order"] = _stored_order(scope)
    return projected(terms, rows, **clauses)


def _calls(tree: sql.Tree) -> list[str]:
    """Those outside subqueries and windows."""
    parts = tree.walk(prune=lambda each: isinstance(each, exp.Query | exp.Window))
    return [part.name for part in parts if isinstance(part, exp.Anonymous)]


def _check_grouped(terms: Sequence[Term], keys: Sequence[sql.Tree], scope: Scope) -> None:
    own = {each.alias for each in scope.ranges}
    keys = [terms[int(key.name) - 1].tree if key.is_int else key for key in keys]
    for term in terms:
        if isinstance(term.tree, exp.Column) and term.tree.table in own and term.tree not in keys:
            raise invalid(f'Column "{term.name}" must be in GROUP BY or in an aggregate function', Condition.GROUPING)


def _stored_order(scope: Scope) -> sql.Tree | None:
    """With no ORDER BY, PostgreSQL gives rows as they are stored. ADBC counts on that for a table's columns."""
    places = [sql.column("_place", each.alias) for each in scope.ranges if each.source]
    return exp.Order(expressions=places) if places else None


def _items(item: exp.Expr, scope: Scope) -> list[Term]:
    if isinstance(item, exp.Star):
        only(item)
        return scope.star(None)
    if isinstance(item, exp.Column) and isinstance(item.this, exp.Star):
        only(item.this)
        return scope.star(name_of(item.args["table"]))
    if isinstance(item, exp.Alias):
        return [replace(translate(item.this, scope), name=name_of(item.args["alias"]))]
    return [translate(item, scope)]


def projected(terms: Sequence[Term], rows: sql.Tree | None, **clauses: Any) -> Query:
    fields = [Field(term.name, term.type, f"c{position}") for position, term in enumerate(terms, 1)]
    items = [sql.alias(term.tree, field.slot) for term, field in zip(terms, fields, strict=True)]
    return Query(sql.select(items, rows, **clauses), fields)


def _endings(node: exp.Expr, terms: Sequence[Term], scope: Scope) -> dict[str, Any]:
    clauses: dict[str, Any] = {}
    if order := node.args.get("order"):
        keys = [ordered(_key(each.this, terms, scope), each) for each in order.expressions]
        clauses["order"] = exp.Order(expressions=keys)
    if limit := node.args.get("limit"):
        only(limit, "expression", "count", "direction", "limit_options")
        if options := limit.args.get("limit_options"):
            only(options, "rows")
        count = limit.expression or limit.args.get("count") or exp.Literal.number(1)
        clauses["limit"] = exp.Limit(expression=as_type(count, "int8", scope))
    if offset := node.args.get("offset"):
        clauses["offset"] = exp.Offset(expression=as_type(offset.expression, "int8", scope))
    return clauses


def _key(node: exp.Expr, terms: Sequence[Term], scope: Scope, *, grouping: bool = False) -> sql.Tree:
    """What to sort or group by: the position of a result column if it is one, or else an expression."""
    if isinstance(node, exp.Literal) and node.name.isdecimal() and not node.is_string:
        if not 1 <= int(node.name) <= len(terms):
            raise invalid(f"Position {node.name} is not in the select list", Condition.UNDEFINED_COLUMN)
        return sql.literal(int(node.name))
    names = [term.name for term in terms]
    name = name_of(node.this) if isinstance(node, exp.Column) and not node.table else None
    if name and name in names and not (grouping and scope.has_column(name)):
        return sql.literal(names.index(name) + 1)
    return translate(node, scope).tree


def _unordered(node: exp.Expr, scope: Scope, open_types: bool) -> Query:
    if isinstance(node, exp.Subquery | exp.Paren):
        only(node, "this", "alias", *_ENDINGS)
        return translate_query(node.this, scope, open_types=open_types)
    if isinstance(node, exp.Values):
        return _values(node, scope)
    if not isinstance(node, exp.SetOperation):
        raise unsupported(f"{written(node)} as a query on PostgreSQL's catalogs")
    only(node, "this", "expression", "distinct", *_ENDINGS)
    sides = [translate_query(side, scope, open_types=True) for side in (node.this, node.expression)]
    if len(sides[0].fields) != len(sides[1].fields):
        raise invalid(f"Each side of {node.key.upper()} must have the same number of columns", Condition.SYNTAX)
    types = [common_type([a.type, b.type]) for a, b in zip(sides[0].fields, sides[1].fields, strict=True)]
    return _combined(node, *(_converted(side, types, scope) for side in sides))


def _combined(node: exp.Expr, left: Query, right: Query) -> Query:
    this, other = exp.Subquery(this=left.tree), exp.Subquery(this=right.tree)
    return Query(type(node)(this=this, expression=other, distinct=node.args.get("distinct")), left.fields)


def _converted(query: Query, types: Sequence[PgType], outer: Scope) -> Query:
    scope = outer.inner()
    rows = opened(query, scope)
    terms = [cast(term, type_, scope) for term, type_ in zip(scope.star(None), types, strict=True)]
    return projected(
        [t if t.type.name == "record" else replace(t, tree=physically(t.tree, t.type)) for t in terms], rows
    )


def _values(node: exp.Values, scope: Scope) -> Query:
    rows = [[translate(each, scope) for each in row.expressions or [row]] for row in node.expressions]
    if len({len(row) for row in rows}) != 1:
        raise invalid("The rows of VALUES must all be of the same length", Condition.SYNTAX)
    columns = [unified(column, scope) for column in zip(*rows, strict=True)]
    named = [[replace(term, name=f"column{n}") for n, term in enumerate(row, 1)] for row in zip(*columns, strict=True)]
    queries = [projected(row, None) for row in named]
    return Query(sql.union_all(*(each.tree for each in queries)), queries[0].fields)


def _common_tables(node: exp.Expr, scope: Scope) -> list[exp.CTE]:
    only(node, "expressions", "recursive")
    definitions = []
    for each in node.expressions:
        alias, body, label = each.args["alias"], each.this, scope.translation.unique("w")
        name = name_of(alias.this)
        reads_itself = any(name_of(table.this) == name for table in body.find_all(exp.Table))
        is_recursive = bool(node.args.get("recursive")) and isinstance(body, exp.Union) and reads_itself
        query = translate_query(body.this if is_recursive else body, scope)
        visible = Query(sql.table(label), sources.renamed(query.fields, alias))
        scope.common_tables = {**scope.common_tables, name: visible}
        if is_recursive:
            only(body, "this", "expression", "distinct")
            step, types = translate_query(body.expression, scope), [field.type for field in query.fields]
            if len(step.fields) != len(types):
                raise invalid("Each side of UNION must have the same number of columns", Condition.SYNTAX)
            query = _combined(body, _converted(query, types, scope), _converted(step, types, scope))
        definitions.append(sql.common_table(label, query.tree, recursive=is_recursive))
    return definitions
