"""Runs the function of an association, and judges its value by the expectations."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import ARRAY, BIGINT, BOOLEAN, TEXT, TIMESTAMP_LTZ, VARIANT
from snowpond.engine.commands.objects.references import referred_to
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scan import scan
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation, literal
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.data_metrics.association import Association, Expectation, Lambda
from snowpond.engine.features.data_metrics.calls import metric_path
from snowpond.engine.features.data_metrics.function import DataMetricFunction
from snowpond.engine.features.data_metrics.system import FRESHNESS
from snowpond.engine.model.objects import Column, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import ResultColumn, Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.versions import time_of
from snowpond.engine.syntax.trees import stored_expression


class Measurement(NamedTuple):
    metric: tuple[str, ...]
    """The parts of the function's full name."""
    value: str | None
    """A VARIANT's text."""
    violated: Sequence[bool | None]
    """For each expectation."""


def measure(session: Session, association: Association) -> Measurement:
    """With the session's privileges, and through the policies that apply to it."""
    context = Context(session)
    metric, arguments = association.find_metric(context.catalog), association.find_arguments(context.catalog)
    if metric is None or arguments is None:
        raise invalid("A data metric function, or a column that it is on, has been dropped", Condition.WRONG_STATE)
    if isinstance(metric, DataMetricFunction):
        context.require(metric, Privilege.USAGE)
    tables = [_projected(relation, columns, association.condition, context) for relation, columns in arguments]
    if metric is FRESHNESS and not arguments[0][1]:
        tables = [_last_change(arguments[0][0], context)]
    measured = _selected([metric.value(tables, context)], None, context)
    value = measured.fields[0].read("measured")
    results = [cast(context, value, VARIANT), *(expectation_holds(e, value, context) for e in association.expectations)]
    query = _selected(results, sql.aliased(measured.tree, "measured"), context)
    [(text, *holds)] = context.rows_now(query.tree, [each.type for each in results])
    return Measurement(
        metric_path(context.catalog, metric), text, [None if each is None else not each for each in holds]
    )


def expectation_holds(expectation: Expectation, value: BoundExpr, context: Context) -> BoundExpr:
    node = stored_expression(expectation.expression)
    holds = None if node.find(exp.Query) else bind(node, Scope(context, columns=[Entry("VALUE", value)]))
    functions = (call.name.upper() for call in node.find_all(exp.Anonymous))
    if holds is None or holds.type != BOOLEAN or any(name != "EQUAL_NULL" for name in functions):
        raise invalid(f"Invalid expectation {expectation.name}: it may only compare VALUE with constants")
    return holds


def accepted(condition: Lambda, value: BoundExpr, context: Context) -> BoundExpr:
    """What the lambda of ACCEPTED_VALUES gives."""
    node = stored_expression(condition.body)
    holds = None if node.find(exp.Query) else bind(node, Scope(context, columns=[Entry(condition.parameter, value)]))
    if holds is None or holds.type != BOOLEAN:
        raise invalid(f"Invalid lambda [{condition.body}]: it must be a condition on {condition.parameter}")
    return holds


def _projected(
    relation: Table | View, columns: Sequence[Column], condition: Lambda | None, context: Context
) -> BoundRelation:
    rows, alias = scan(relation, context), context.unique("s")
    by_name = {field.name: field.read(alias) for field in rows.fields}
    values = [by_name[column.name] for column in columns] or [literal(1)]
    if condition:
        values = [accepted(condition, values[0], context)]
    return _selected(values, sql.aliased(rows.tree, alias), context)


def _last_change(relation: Table | View, context: Context) -> BoundRelation:
    assert isinstance(relation, Table)
    version = max(context.engine.store.head(relation.id), relation.created_version)
    return _selected([context.parameter(TIMESTAMP_LTZ, lambda session, binds: time_of(version))], None, context)


def _selected(values: Sequence[BoundExpr], source: sql.Tree | None, context: Context) -> BoundRelation:
    fields = context.fields(ResultColumn("", value.type) for value in values)
    items = [sql.alias(value.exact(), field.slot) for value, field in zip(values, fields, strict=True)]
    return BoundRelation(sql.select(items, source), fields)


@computed_table_function(
    "SYSTEM$EVALUATE_DATA_QUALITY_EXPECTATIONS",
    result_columns(
        "METRIC_DATABASE, METRIC_SCHEMA, METRIC_NAME, EXPECTATION_NAME, EXPECTATION_ID, EXPECTATION_EXPRESSION, "
        "ARGUMENTS, VALUE, EXPECTATION_VIOLATED, GROUP_BY_VALUES",
        {
            "EXPECTATION_ID": BIGINT,
            "ARGUMENTS": ARRAY,
            "VALUE": VARIANT,
            "EXPECTATION_VIOLATED": BOOLEAN,
            "GROUP_BY_VALUES": VARIANT,
        },
    ),
    required=1,
    REF_ENTITY_NAME=TEXT,
    SKIP_SUSPENDED_DMF=BOOLEAN,
)
def evaluate_expectations(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    catalog, relation = session.catalog, referred_to(session, "TABLE", arguments["REF_ENTITY_NAME"] or "")
    session.require(relation, Privilege.SELECT)
    for each in sorted(catalog.children(relation.id, Association), key=lambda each: each.id):
        is_suspended = each.suspended or not each.schedule(catalog) or each.find_arguments(catalog) is None
        if each.expectations and not (is_suspended and arguments.get("SKIP_SUSPENDED_DMF", True)):
            metric, value, violated = measure(session, each)
            columns = column_references(each.columns(catalog))
            for expectation, is_violated in zip(each.expectations, violated, strict=True):
                yield (
                    *metric,
                    expectation.name,
                    expectation.id,
                    expectation.expression,
                    columns,
                    value,
                    is_violated,
                    None,
                )


def column_references(columns: Sequence[Column]) -> str:
    """As an ARRAY's text."""
    described = [{"domain": "COLUMN", "id": str(column.id), "name": column.name} for column in columns]
    return json.dumps(described, ensure_ascii=False, separators=(",", ":"))
