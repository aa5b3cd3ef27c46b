"""SHOW ALERTS, DESCRIBE ALERT and GET_DDL."""

from snowpond.engine.base.types import BOOLEAN, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.ddl_text import ddl_of, quoted
from snowpond.engine.commands.objects.showing import TERSE, Listing, showable
from snowpond.engine.model.results import result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import spelled
from snowpond.scheduler.alerts.alert import Alert

_COLUMNS = result_columns(
    "created_on, name, database_name, schema_name, owner, comment, warehouse, schedule, state, condition, action, "
    "owner_role_type, runbook, config, was_auto_suspended",
    {"created_on": TIMESTAMP_LTZ, "was_auto_suspended": BOOLEAN},
)
_FIELDS = ("warehouse", "schedule", "condition", "action", "runbook", "config", "was_auto_suspended")


def _values(session: Session, alert: Alert) -> dict[str, object]:
    return {"state": "started" if alert.is_resumed else "suspended", **{key: getattr(alert, key) for key in _FIELDS}}


showable(
    "ALERTS", Listing(Alert, _COLUMNS, _values, terse=(*TERSE, *result_columns("schedule, state"))), describes="ALERT"
)


@ddl_of.register
def alert_ddl(alert: Alert, session: Session, name: str) -> str:
    texts = {"schedule": alert.schedule, "COMMENT": alert.comment, "config": alert.config, "runbook": alert.runbook}
    clauses = [
        f"create or replace alert {name}",
        alert.warehouse and f"warehouse={spelled(alert.warehouse)}",
        *(f"{key}={quoted(text)}" for key, text in texts.items() if text is not None),
        *(f"{key}={value}" for key, value in alert.parameters.items()),
        f"if (exists({alert.condition}))",
        f"then {alert.action};",
    ]
    return "\n\t".join(filter(None, clauses))
