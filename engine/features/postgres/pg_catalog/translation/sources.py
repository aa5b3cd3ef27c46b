"""FROM: relations, subqueries, functions and joins."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.contents.both_systems import find_relation, snowflake_columns
from snowpond.engine.features.postgres.pg_catalog.marks import PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.schema.relations import CatalogRelation
from snowpond.engine.features.postgres.pg_catalog.schema.types import pg_type
from snowpond.engine.features.postgres.pg_catalog.translation import queries
from snowpond.engine.features.postgres.pg_catalog.translation.calls import call
from snowpond.engine.features.postgres.pg_catalog.translation.casts import unified
from snowpond.engine.features.postgres.pg_catalog.translation.expressions import as_type, fields_of, translate
from snowpond.engine.features.postgres.pg_catalog.translation.macros import fill
from snowpond.engine.features.postgres.pg_catalog.translation.parsing import name_of, written
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Field, FromItem, Query, Range, Scope, Term
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import call_name, only

_KEYWORDS = """SELECT unnest($keywords) AS c1, unnest($keyword_categories) AS c2"""


def relation_named(table: exp.Table) -> CatalogRelation | None:
    return find_relation(table.db.lower() or PG_CATALOG, table.name.lower())


def joined(first: exp.Expr, joins: Sequence[exp.Expr], scope: Scope) -> sql.Tree:
    """Adds each item to `scope`. The tree is the first item, which holds the joins."""
    start, rows, trees = len(scope.ranges), _item(first, scope), []
    for join in joins:
        only(join, "this", "on", "side", "kind", "using")
        if join.text("kind").upper() not in ("", "INNER", "OUTER", "CROSS"):
            raise unsupported(f"{join.text('kind').upper()} JOIN in a query on PostgreSQL's catalogs")
        middle, other = len(scope.ranges), _item(join.this, scope)
        on = join.args.get("on") and as_type(join.args["on"], "bool", scope)
        if join.args.get("using"):
            on = _using(join, scope.ranges[start:middle], scope.ranges[middle:], scope)
        trees.append(exp.Join(this=other, on=on, side=join.args.get("side"), kind=join.args.get("kind")))
    return exp.Table(this=rows, joins=trees) if trees else rows


def renamed(fields: Sequence[Field], alias: exp.Expr | None) -> list[Field]:
    names = [name_of(each) for each in (alias and alias.args.get("columns")) or ()]
    if len(names) > len(fields):
        raise invalid(f"{len(names)} names were given for {len(fields)} columns", Condition.SYNTAX)
    return [*(field._replace(name=name) for field, name in zip(fields, names, strict=False)), *fields[len(names) :]]


def _item(node: exp.Expr, scope: Scope) -> sql.Tree:
    if joins := node.args.get("joins"):
        return joined(type(node)(**{**node.copy().args, "joins": None}), joins, scope)
    if isinstance(node, exp.Subquery) and not node.alias and _is_join(node.this):
        return exp.Paren(this=_item(node.this, scope))
    alias, source = node.args.get("alias"), None
    name = name_of(alias.this) if alias and alias.this else ""
    inner = node.this if isinstance(node, exp.Lateral) else node
    if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
        only(node, "this", "db", "catalog", "alias", "only")
        name = name or name_of(node.this)
        query, source = _table(node, scope)
    elif isinstance(inner, exp.Subquery | exp.Values):
        beside = (
            scope if isinstance(node, exp.Lateral) else Scope(scope.translation, scope.outer, [], scope.common_tables)
        )
        query = queries.translate_query(inner, beside)
    else:
        query = _function(inner, name, scope)
        name = name or query.fields[0].name
    scope.ranges.append(Range(name, label := scope.translation.unique("s"), renamed(query.fields, alias), source))
    return sql.aliased(query.tree, label)


def _is_join(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table) or (
        isinstance(node, exp.Subquery) and (bool(node.args.get("joins")) or _is_join(node.this))
    )


def _table(node: exp.Table, scope: Scope) -> tuple[Query, FromItem | None]:
    if not node.db and (common := scope.common_tables.get(name_of(node.this))):
        return common, None
    if not (relation := relation_named(node)):
        raise unsupported(
            f"The relation {'.'.join(part.name for part in node.parts)} in a query on PostgreSQL's catalogs"
        )
    database = Ident.of(node.args["catalog"]) if node.catalog else None
    label = scope.translation.unique("r") if database else f"read_{relation.name}"
    source = scope.translation.sources.setdefault(label, FromItem(relation, database))
    columns = {**relation.columns, **snowflake_columns(relation)}
    return Query(sql.table(label), [Field(name, type_, name) for name, type_ in columns.items()]), source


def _function(node: exp.Expr, alias: str, scope: Scope) -> Query:
    """Functions that give rows go in a select list, where they advance together."""
    if isinstance(node, exp.Unnest):
        terms = [call("unnest", [translate(each, scope)], scope) for each in node.expressions]
        numbering = node.args.get("offset")
    else:
        called = node.this if isinstance(node, exp.Table) else node
        if not isinstance(called, exp.Anonymous):
            raise unsupported(f"{written(node)} in FROM, in a query on PostgreSQL's catalogs")
        if call_name(called) == "PG_GET_KEYWORDS":
            fields = [Field("word", pg_type("text"), "c1"), Field("catcode", pg_type("char"), "c2")]
            return Query(sql.template(_KEYWORDS), fields)
        terms, numbering = [translate(called, scope)], node.args.get("ordinality")
    if parts := fields_of(terms[0].type):
        terms = [Term(sql.call("struct_extract", terms[0].tree, name), type_, name) for name, type_ in parts.items()]
    elif len(terms) == 1 and alias:
        terms = [Term(terms[0].tree, terms[0].type, alias)]
    if numbering:
        lists = [
            each.expressions[0] for term in terms for each in term.tree.find_all(exp.Anonymous) if each.name == "unnest"
        ]
        longest = sql.call("greatest", *(sql.call("len", each) for each in lists)) if lists else sql.literal(1)
        name = name_of(numbering) if isinstance(numbering, exp.Identifier) else "ordinality"
        terms.append(Term(fill("unnest(generate_series(1, $1))", longest), pg_type("int8"), name))
    return queries.projected(terms, None)


def _using(join: exp.Expr, left: list[Range], right: list[Range], scope: Scope) -> sql.Tree:
    if join.text("side").upper() == "FULL":
        raise unsupported("FULL JOIN with USING in a query on PostgreSQL's catalogs")
    conditions = []
    for name in map(name_of, join.args["using"]):
        sides = unified([Scope(scope.translation, None, side).column(name, None) for side in (left, right)], scope)
        conditions.append(fill("$1 = $2", *(side.tree for side in sides)))
        for each in left if join.text("side").upper() == "RIGHT" else right:
            each.merged.add(name)
    return sql.all_of(conditions)
