"""Lists the associations and their expectations, in INFORMATION_SCHEMA and ACCOUNT_USAGE."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import ARRAY, TEXT
from snowpond.engine.commands.objects.references import referred_to
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.features.data_metrics.association import EXECUTE, Association
from snowpond.engine.features.data_metrics.calls import get_metrics, metric_path
from snowpond.engine.features.data_metrics.function import DataMetricFunction
from snowpond.engine.features.data_metrics.measuring import column_references
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

_FILTERS = dict.fromkeys(("METRIC_NAME", "REF_ENTITY_NAME", "REF_ENTITY_DOMAIN"), TEXT)
_REFERENCES = result_columns(
    "METRIC_DATABASE_NAME, METRIC_SCHEMA_NAME, METRIC_NAME, ARGUMENT_SIGNATURE, DATA_TYPE, REF_DATABASE_NAME, "
    "REF_SCHEMA_NAME, REF_ENTITY_NAME, REF_ENTITY_DOMAIN, REF_ARGUMENTS, REF_ID, SCHEDULE, SCHEDULE_STATUS, USE_ROLE",
    {"REF_ARGUMENTS": ARRAY},
)
_EXPECTATIONS = result_columns(
    "METRIC_DATABASE_NAME, METRIC_SCHEMA_NAME, METRIC_NAME, METRIC_SIGNATURE, METRIC_DATA_TYPE, "
    "REF_ENTITY_DATABASE_NAME, REF_ENTITY_SCHEMA_NAME, REF_ENTITY_NAME, REF_ENTITY_DOMAIN, REF_ARGUMENTS, REF_ID, "
    "EXPECTATION_ID, EXPECTATION_NAME, EXPECTATION_EXPRESSION",
    {"REF_ARGUMENTS": ARRAY},
)
RETURN_TYPE = "NUMBER(38,0)"


def schedule_status(session: Session, association: Association) -> str:
    """STARTED, or why the association does not run."""
    catalog = session.catalog
    rights, metric = session.rights.of(association.principal(catalog)), association.find_metric(catalog)
    if association.suspended or not association.schedule(catalog):
        return "SUSPENDED"
    if not rights.allows(association.relation(catalog), Privilege.SELECT):
        return "SUSPENDED_TABLE_DOES_NOT_EXIST_OR_NOT_AUTHORIZED"
    if metric is None or (isinstance(metric, DataMetricFunction) and not rights.allows(metric, Privilege.USAGE)):
        return "SUSPENDED_DATA_METRIC_FUNCTION_DOES_NOT_EXIST_OR_NOT_AUTHORIZED"
    if association.find_arguments(catalog) is None:
        return "SUSPENDED_TABLE_COLUMN_DOES_NOT_EXIST_OR_NOT_AUTHORIZED"
    if not rights.allows(catalog.account, EXECUTE):
        return "SUSPENDED_INSUFFICIENT_PRIVILEGE_TO_EXECUTE_DATA_METRIC_FUNCTION"
    return "STARTED"


@computed_table_function("INFORMATION_SCHEMA.DATA_METRIC_FUNCTION_REFERENCES", _REFERENCES, required=0, **_FILTERS)
def references(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    if ("METRIC_NAME" in arguments) == ("REF_ENTITY_NAME" in arguments):
        message = "DATA_METRIC_FUNCTION_REFERENCES takes the argument METRIC_NAME, or else REF_ENTITY_NAME"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    return _references(session, _chosen(session, arguments))


@computed_table_function("INFORMATION_SCHEMA.DATA_METRIC_FUNCTION_EXPECTATIONS", _EXPECTATIONS, required=0, **_FILTERS)
def expectations(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    return _expectations(session, _chosen(session, arguments))


@system_view("SNOWFLAKE.ACCOUNT_USAGE.DATA_METRIC_FUNCTION_REFERENCES", _REFERENCES)
def all_references(session: Session, database: str) -> Iterator[Row]:
    return _references(session, _chosen(session, {}))


def _chosen(session: Session, arguments: Mapping[str, Any]) -> list[Association]:
    catalog, found = session.catalog, session.catalog.all(Association)
    if ("REF_ENTITY_NAME" in arguments) != ("REF_ENTITY_DOMAIN" in arguments):
        raise invalid("The arguments REF_ENTITY_NAME and REF_ENTITY_DOMAIN go together", Condition.INVALID_ARGUMENT)
    if "REF_ENTITY_NAME" in arguments:
        found = catalog.children(entity(session, arguments).id, Association)
    if "METRIC_NAME" in arguments:
        metrics = get_metrics(session.lookup, Name.parse(arguments["METRIC_NAME"] or ""))
        found = [each for each in found if each.find_metric(catalog) in metrics]
    return sorted((each for each in found if _may_see(session, each)), key=lambda each: each.id)


def entity(session: Session, arguments: Mapping[str, Any]) -> CatalogObject:
    """The table or view that REF_ENTITY_NAME and REF_ENTITY_DOMAIN name."""
    if (arguments["REF_ENTITY_DOMAIN"] or "").upper() not in ("TABLE", "VIEW"):
        raise invalid("REF_ENTITY_DOMAIN must be TABLE or VIEW", Condition.INVALID_ARGUMENT)
    return referred_to(session, "TABLE", arguments["REF_ENTITY_NAME"] or "")


def _may_see(session: Session, association: Association) -> bool:
    catalog, allows = session.catalog, session.rights.allows
    function = catalog.get(association.metric) if isinstance(association.metric, int) else None
    return allows(association.relation(catalog), Privilege.SELECT) and (not function or allows(function, "USAGE"))


def _described(session: Session, association: Association) -> Row:
    catalog = session.catalog
    metric, relation = association.find_metric(catalog), association.relation(catalog)
    columns = association.columns(catalog)
    if isinstance(metric, DataMetricFunction):
        types = ", ".join(metric.signature), str(metric.returns)
    else:
        types = f"TABLE({', '.join(column.type.kind for column in columns)})", RETURN_TYPE
    path = metric_path(catalog, metric) if metric else (None, None, None)
    return *path, *types, *catalog.path(relation), relation.phrase, column_references(columns), association.name


def _references(session: Session, associations: Iterable[Association]) -> Iterator[Row]:
    for each in associations:
        yield *_described(session, each), each.schedule(session.catalog), schedule_status(session, each), each.role


def _expectations(session: Session, associations: Iterable[Association]) -> Iterator[Row]:
    for association in associations:
        for each in association.expectations:
            yield *_described(session, association), str(each.id), each.name, each.expression
