"""Which data metric function a name means, and calling one directly: `f(SELECT c FROM t)`."""

from collections.abc import Sequence
from typing import TypeAlias

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid, unsupported
from snowpond.engine.base.types import TIMESTAMP_LTZ, Kind
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.compiler.binder.calls import USER_FUNCTIONS
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.features.data_metrics.function import DataMetricFunction, wrong_columns
from snowpond.engine.features.data_metrics.system import SYSTEM_METRICS, SYSTEM_SCHEMA, SystemMetric
from snowpond.engine.features.routines.overloads import overloads
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.syntax.names import Name

Metric: TypeAlias = SystemMetric | DataMetricFunction
_SCHEDULED_TIME = "DATA_METRIC_SCHEDULED_TIME"


def metrics_named(lookup: Lookup, name: Name) -> Sequence[Metric]:
    """The overloads of the name, of which there may be none."""
    if not _is_system(name):
        return [each for each in overloads(lookup, UserFunction, name) if isinstance(each, DataMetricFunction)]
    if name.last.text not in SYSTEM_METRICS:
        raise unsupported(f"The function {name}", did_you_mean(name.last.text, SYSTEM_METRICS))
    return [SYSTEM_METRICS[name.last.text]]


def get_metrics(lookup: Lookup, name: Name) -> Sequence[Metric]:
    if not (metrics := metrics_named(lookup, name)):
        raise SqlError(f"Data metric function '{name}' does not exist or not authorized.", Condition.UNDEFINED_FUNCTION)
    return metrics


def choose_metric(candidates: Sequence[Metric], given: Sequence[Sequence[Kind]]) -> Metric:
    for exactly in (True, False):
        for metric in candidates:
            if metric.takes(given, exactly=exactly):
                return metric
    raise wrong_columns(candidates[0].name, given)


def metric_path(catalog: Catalog, metric: Metric) -> tuple[str, ...]:
    return (*SYSTEM_SCHEMA, metric.name) if isinstance(metric, SystemMetric) else catalog.path(metric)


def _is_system(name: Name) -> bool:
    return tuple(part.text for part in name.parts[:-1]) == SYSTEM_SCHEMA


def _call(name: Name, node: exp.Anonymous, scope: Scope) -> BoundExpr | None:
    context = scope.context
    if _is_system(name) and name.last.text == _SCHEDULED_TIME and not node.expressions:
        return context.parameter(TIMESTAMP_LTZ, lambda session, binds: session.running.started)
    if not (candidates := metrics_named(context.lookup, name)):
        return None
    if not (node.expressions and all(isinstance(each, exp.Query) for each in node.expressions)):
        if not _is_system(name) and len(overloads(context.lookup, UserFunction, name)) > len(candidates):
            return None
        raise invalid(f"The data metric function {name} takes a query as its argument", Condition.INVALID_ARGUMENT)
    tables = [bind_query(each, scope) for each in node.expressions]
    given = [[field.type.kind for field in rows.fields] for rows in tables]
    metric = choose_metric(candidates, given)
    if isinstance(metric, DataMetricFunction):
        context.require(metric, Privilege.USAGE)
    elif metric.has_condition:
        raise invalid(f"{name} cannot be called directly: add it to a table", Condition.INVALID_ARGUMENT)
    elif len(given[0]) != 1:
        raise wrong_columns(metric.name, given)
    return metric.value(tables, context)


USER_FUNCTIONS.append(_call)
