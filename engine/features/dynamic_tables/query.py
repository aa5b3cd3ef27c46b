"""A dynamic table's query, bound to today's catalog."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scan import CommittedRows
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.changes.determinism import make_deterministic
from snowpond.engine.compiler.changes.operator import Operator, Span
from snowpond.engine.compiler.changes.planner import IncrementalPlanner, NotIncremental
from snowpond.engine.compiler.changes.scans import Scan
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.marks import parameter_kinds
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.dynamic_tables import constructs
from snowpond.engine.features.dynamic_tables.boundaries import unwrapped
from snowpond.engine.features.dynamic_tables.policy_inputs import PolicyInputs
from snowpond.engine.features.dynamic_tables.state import Lineage
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.features.routines.callbacks import CallbackLanguage
from snowpond.engine.features.routines.routine import UserFunction, language_of
from snowpond.engine.model.objects import CatalogObject, Relation, Table, View
from snowpond.engine.syntax.trees import stored_expression, stored_query

EARLIER = "_earlier"
"""Ends the name of a parameter that takes its value at the old data timestamp."""


class IncrementalPlan(NamedTuple):
    root: Operator
    is_deterministic: bool
    """If not, the old side may come out otherwise than it did when it was stored."""


@dataclass(frozen=True)
class BoundQuery:
    rows: BoundRelation
    inputs: Mapping[str, Relation]
    """What it names itself outside any refresh boundary, by the names as written."""
    objects: Sequence[CatalogObject]
    """All that it reads, through views too."""
    written: Sequence[exp.Expr]
    """The query, and those of the views in it."""
    time_zone: str
    is_incremental: bool
    policies: PolicyInputs

    @classmethod
    def bind(cls, table: DynamicTable, context: Context) -> "BoundQuery":
        query = stored_query(table.query)
        _refuse(constructs.forbidden(query))
        with context.expanding(table):
            rows = bind_query(query, Scope(context))
            nodes = list(query.find_all(exp.Table))
            inputs = dict(_relations((node for node in nodes if not unwrapped(node)), context))
            bounded = dict(_relations(filter(None, map(unwrapped, nodes)), context))
        objects = list(context.objects_read.values())
        written = [query, *(stored_query(each.query) for each in objects if isinstance(each, View))]
        policies = PolicyInputs.of(rows.tree, context)
        bound = cls(rows, inputs, objects, written, context.parameters["TIMEZONE"], table.is_incremental, policies)
        _refuse(bound._forbidden())
        with context.expanding(table):
            _refuse(bound._hidden_dynamic_tables(bounded.values(), context))
        return bound

    @property
    def tables(self) -> list[Table]:
        return [each for each in self.objects if isinstance(each, Table)]

    @property
    def full_inputs(self) -> list[DynamicTable]:
        return [each for each in self.tables if isinstance(each, DynamicTable) and not each.is_incremental]

    @property
    def trackable(self) -> list[CatalogObject]:
        return [each for each in self.objects if each not in self.full_inputs]

    @cached_property
    def fingerprint(self) -> str:
        """It changes when an input, a column that is used or the body of a function is replaced."""
        ids = sorted(each.id for each in self.objects)
        functions = [each for each in self.objects if isinstance(each, UserFunction)]
        bodies = "".join(each.body for each in functions if isinstance(language_of(each), CallbackLanguage))
        # The identity of a group is made of its keys as they are held.
        widened = "".join(f" {each.id}.{c.slot}" for each in self.tables for c in each.columns if c.type.nanos)
        return sha256(f"{ids} {self.time_zone} {sql.render(self.rows.tree)}{bodies}{widened}".encode()).hexdigest()

    @cached_property
    def changes_without_commits(self) -> bool:
        """Whether it reads the clock or the session."""
        return bool(parameter_kinds(without_callouts(self.rows.tree, volatile_too=self.is_incremental)))

    @property
    def derived_key(self) -> list[int]:
        """The places of the columns that GROUP BY or QUALIFY makes unique, or none unless all are selected."""
        select = self.rows.tree
        if not (isinstance(select, exp.Select) and constructs.has_derived_key(self.written[0])):
            return []
        if group := select.args.get("group"):
            keys = group.expressions
        else:
            window = select.args["qualify"].find(exp.Window) if select.args.get("qualify") else None
            keys = window.args["partition_by"] if window else []
        items = [item.unalias() for item in select.expressions]
        places = {item.this: place for place, item in enumerate(items) if isinstance(item, exp.Cast)}
        places |= {item: place for place, item in enumerate(items)}
        return [places[key] for key in keys] if all(key in places for key in keys) else []

    def lineage(self, table: DynamicTable) -> Lineage:
        texts = [each.query for each in self.objects if isinstance(each, View)]
        texts += [each.body for each in self.objects if isinstance(each, UserFunction)]
        texts += self.policies.definitions
        definition = repr((table.query, table.is_incremental, sorted(each.id for each in self.objects), sorted(texts)))
        base_tables = (each for each in self.tables if not isinstance(each, DynamicTable))
        columns = {each.id: {column.name: column.id for column in each.visible_columns} for each in base_tables}
        return Lineage(sha256(definition.encode()).hexdigest(), columns, table.frozen_where)

    def incremental_plan(self, context: Context) -> IncrementalPlan:
        """Raises `NotIncremental` if the query can only be refreshed in full."""
        for construct in (construct for query in self.written for construct in constructs.full_only(query)):
            raise NotIncremental(construct)
        for table in self.full_inputs:
            if not (table.frozen_where or constructs.has_derived_key(stored_query(table.query))):
                raise full_input(table)
        scans = {each.id: Scan(each, span_of(each)) for each in self.tables}
        root = IncrementalPlanner(context.unique, scans, _earlier).query(self.rows.tree, is_outermost=True)
        return IncrementalPlan(root, make_deterministic(root))

    def _forbidden(self) -> Iterator[str]:
        for view in self.written[1:]:
            yield from constructs.forbidden(view)
        for each in self.objects:
            if isinstance(each, UserFunction) and each.IS_DATA_METRIC:
                yield f"the data metric function {each.name}"
            elif isinstance(each, UserFunction) and each.language == "SQL":
                yield from (f"{construct}, in the function {each.name}" for construct in _forbidden_in_body(each))
            if isinstance(each, View) and each.materialized:
                yield f"the materialized view {each.name}"
            elif isinstance(each, Table) and each.IS_EXTERNAL:
                yield f"the external table {each.name}"
            elif isinstance(each, Relation) and not isinstance(each, Table | View):
                yield f"the {each.KIND.lower()} {each.name}"
            elif each.session_id is not None:
                yield f"the temporary {each.KIND.lower()} {each.name}"

    def _hidden_dynamic_tables(self, bounded: Iterable[Relation], context: Context) -> Iterator[str]:
        """The graph knows only what a query names, so it could not refresh these in step."""

        def under(relations: Iterable[Relation]) -> set[int]:
            return {table.id for each in relations for table in CommittedRows.bind(each, context).tables}

        if not (dynamic := [each for each in self.tables if isinstance(each, DynamicTable)]):
            return
        named, behind = {each.id for each in self.inputs.values()}, under(bounded)
        in_views = under(each for each in self.inputs.values() if isinstance(each, View))
        for each in dynamic:
            if each.id in in_views or each.id not in named | behind:
                yield f"a view or function over the dynamic table {each.name}, outside DYNAMIC_TABLE_REFRESH_BOUNDARY"
            elif each.id in named & behind:
                yield f"the dynamic table {each.name} both inside and outside DYNAMIC_TABLE_REFRESH_BOUNDARY"


def full_input(table: DynamicTable) -> NotIncremental:
    return NotIncremental(f"the dynamic table {table.name}, whose refresh mode is FULL")


def span_of(table: Table) -> Span:
    return Span(sql.parameter(f"old{table.id}"), sql.parameter(f"new{table.id}"))


def _forbidden_in_body(function: UserFunction) -> Iterator[str]:
    if isinstance(language_of(function), CallbackLanguage):
        return constructs.forbidden_in_block(function.body)
    return constructs.forbidden(stored_expression(function.body) if function.returns else stored_query(function.body))


def _relations(nodes: Iterable[exp.Table], context: Context) -> Iterator[tuple[str, Relation]]:
    for node in nodes:
        name = name_of(node, Scope(context))
        if (found := context.lookup.find(Relation, name)) and found.id in context.objects_read:
            yield str(name), found


def _earlier(condition: Tree) -> Tree:
    return sql.replaced(
        condition, lambda node: sql.parameter(node.name + EARLIER) if isinstance(node, exp.Placeholder) else None
    )


def _refuse(found: Iterator[str]) -> None:
    for construct in found:
        raise SqlError(f"A dynamic table's query cannot use {construct}", Condition.UNSUPPORTED)
