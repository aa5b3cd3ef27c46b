"""The data metric functions of a table or view, as GET_DDL writes them."""

from collections.abc import Iterable

from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.features.data_metrics.association import Association
from snowpond.engine.features.data_metrics.calls import metric_path
from snowpond.engine.model.objects import Column, Table, View
from snowpond.engine.syntax.names import spelled


def data_metrics_clause(catalog: Catalog, relation: Table | View) -> str:
    associations = sorted(catalog.children(relation.id, Association), key=lambda each: each.id)
    listed = ", ".join(filter(None, (_written(catalog, each) for each in associations)))
    return f"WITH DATA METRIC FUNCTION ({listed})" if listed else ""


def _written(catalog: Catalog, association: Association) -> str | None:
    """None if something that it names has been dropped."""
    metric, arguments = association.find_metric(catalog), association.find_arguments(catalog)
    if metric is None or arguments is None:
        return None
    (_, own_columns), *others = arguments
    on = [_names(own_columns), *(f"TABLE({catalog.qualified(other)}({_names(columns)}))" for other, columns in others)]
    if condition := association.condition:
        on.append(f"{spelled(condition.parameter)} -> {condition.body}")
    words = [".".join(map(spelled, metric_path(catalog, metric))), f"ON ({', '.join(on)})"]
    if association.role:
        words.append(f"EXECUTE AS ROLE {spelled(association.role)}")
    if expectations := [f"{spelled(each.name)} ({each.expression})" for each in association.expectations]:
        words.append(f"EXPECTATION {', '.join(expectations)}")
    return " ".join(words)


def _names(columns: Iterable[Column]) -> str:
    return ", ".join(spelled(column.name) for column in columns)
