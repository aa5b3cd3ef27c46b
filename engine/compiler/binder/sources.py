"""One item of FROM: a relation by name, a subquery or a table function."""

from collections.abc import Callable
from typing import Any, TypeVar

from sqlglot import exp

from snowpond.engine.base import rule_order
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.rule_order import RuleChain
from snowpond.engine.base.types import NULL
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.compiler.binder.calls import qualified_call_name
from snowpond.engine.compiler.binder.queries import aliased_columns, bind_query
from snowpond.engine.compiler.binder.relations import read_system_view
from snowpond.engine.compiler.binder.scan import scan
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.table_functions import bind_table_function
from snowpond.engine.compiler.binder.terms import name_in_text, name_of
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.duck import sql
from snowpond.engine.model.objects import Relation
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.syntax.names import Ident, Name, best_matches
from snowpond.engine.syntax.trees import conjuncts, inside_lateral, is_word, located, only, spelling

Rule = TypeVar("Rule", bound=Callable[[Any, Scope], sql.Tree | None])
_SPECIAL_SOURCES: RuleChain[Callable[[Any, Scope], sql.Tree | None]] = RuleChain(rule_order.SPECIAL_SOURCES)
_RESHAPERS: list[Callable[[Any, Scope], sql.Tree | None]] = []


def special_source(rule: Rule) -> Rule:
    """The rule sees each item first. It returns None, or adds it to the scope and returns what `Scope.add` gave."""
    _SPECIAL_SOURCES.add(rule)
    return rule


def source_modifier(rule: Rule) -> Rule:
    """As `special_source`, for the items that have SAMPLE, PIVOT or UNPIVOT."""
    _RESHAPERS.append(rule)
    return rule


def add_source(node: exp.Expr, scope: Scope) -> sql.Tree:
    with located(node):
        for rule in _RESHAPERS if node.args.get("sample") or node.args.get("pivots") else _SPECIAL_SOURCES:
            if tree := rule(node, scope):
                return tree
        rows, path = _rows_of(node, scope)
        return add_aliased(rows, path, node, scope)


def add_aliased(rows: BoundRelation, path: tuple[str, ...], node: exp.Expr, scope: Scope) -> sql.Tree:
    """Add `rows` under the alias of `node`, or else under `path`."""
    alias = node.args.get("alias")
    if alias and alias.this:
        path = (Ident.of(alias.this).text,)
        if any(source.path == path for source in scope.sources):
            raise invalid(f"Duplicate alias '{Ident(path[0])}'", Condition.AMBIGUOUS)
    return scope.add(aliased_columns(rows, alias), path)


def _rows_of(node: exp.Expr, scope: Scope) -> tuple[BoundRelation, tuple[str, ...]]:
    if isinstance(node, exp.Table):
        only(node, "this", "db", "catalog", "alias", "joins")
        return _named(name_of(node, scope), scope, node)
    if isinstance(node, exp.Subquery):
        only(node, "this", "alias", "joins")
        return bind_query(node.this, replace(scope, sources=[], columns=[])), ()
    if isinstance(node, exp.Values):
        return bind_query(node, replace(scope, sources=[], columns=[])), ()
    if isinstance(node, exp.Lateral | exp.TableFromRows):
        only(node, "this", "alias", "joins")
        inner = inside_lateral(node)
        if isinstance(inner, exp.Subquery):
            return bind_query(inner.this, scope), ()
        if isinstance(inner, exp.Window) and not scope.sources and not inner.find(exp.Column):
            only(inner, "this", "partition_by", "order", "over")
            inner = inner.this  # with no rows before it, there is one partition whatever the keys
        call = inner.expression if isinstance(inner, exp.Dot) else inner
        if isinstance(call, exp.Anonymous):
            name = qualified_call_name(inner, scope)
            return bind_table_function(name, call, scope), (name.last.text,)
        if isinstance(inner, exp.Literal | exp.RawString | exp.Parameter | exp.Placeholder):
            return _named(name_in_text(inner, scope, "TABLE"), scope)
    raise unsupported(f"{spelling(node)[:80]} in FROM")


def _required_table_name(node: exp.Table) -> str | None:
    """The text in `WHERE table_name = 'text' AND ...`, if that filters the rows of `node` just as they are."""
    query = node.parent.parent if isinstance(node.parent, exp.From) else None
    if not isinstance(query, exp.Select) or any(query.args.get(key) for key in ("joins", "connect", "match")):
        return None
    if node.alias_column_names or node.args.get("joins") or not (where := query.args.get("where")):
        return None
    for each in conjuncts(where.this):
        if isinstance(each, exp.EQ) and is_word(each.this, "TABLE_NAME") and each.expression.is_string:
            return str(each.expression.name)
    return None


def _named(name: Name, scope: Scope, item: exp.Table | None = None) -> tuple[BoundRelation, tuple[str, ...]]:
    context = scope.context
    common_tables = [table for each in scope.chain() for table in each.tables.items()] if len(name.parts) == 1 else []
    for known, rows in best_matches(name.last, common_tables, lambda table: table[0]):
        return rows(), (known,)
    if system_view := read_system_view(name, context, _required_table_name(item) if item else None):
        return system_view, tuple(part.text.upper() for part in name.parts)
    if name.parts == (Ident("DUAL"),) and not context.lookup.find(Relation, name):
        [field] = context.fields([ResultColumn("COLUMN1", NULL)])
        return BoundRelation(sql.select([sql.alias(sql.cast(exp.Null(), NULL), field.slot)]), [field]), ("DUAL",)
    relation = _on_search_path(name, context.lookup)
    return scan(relation, context, item=item), context.catalog.path(relation)


def _on_search_path(name: Name, lookup: Lookup) -> Relation:
    for schema in lookup.searched_schemas() if len(name.parts) == 1 else ():
        if isinstance(found := lookup.child(schema.id, Relation, name.last), Relation):
            return found
    return lookup.get(Relation, name)
