"""The functions that tell an alert's condition and action about their run."""

from datetime import datetime

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function, session_function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.alerts.execution import AlertExecution


@session_function("SNOWFLAKE.ALERT.SCHEDULED_TIME", returns=TIMESTAMP_LTZ)
def scheduled_time(session: Session) -> datetime:
    return _execution(session, "SCHEDULED_TIME").row.scheduled_time


@session_function("SNOWFLAKE.ALERT.LAST_SUCCESSFUL_SCHEDULED_TIME", returns=TIMESTAMP_LTZ)
def last_successful_scheduled_time(session: Session) -> datetime | None:
    return _execution(session, "LAST_SUCCESSFUL_SCHEDULED_TIME").last_successful_time


@session_function("SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID", returns=TEXT)
def get_condition_query_uuid(session: Session) -> str:
    return _execution(session, "GET_CONDITION_QUERY_UUID").row.id


@function("SYSTEM$GET_ALERT_CONFIG", TEXT)
def get_alert_config(call: Call, path: BoundExpr | None = None) -> BoundExpr:
    config = call.context.parameter(TEXT, lambda session, binds: _execution(session, call.name).row.config)
    return config if path is None else call.cast(call.apply("GET_PATH", call.apply("PARSE_JSON", config), path), TEXT)


def _execution(session: Session, function_name: str) -> AlertExecution:
    if (execution := session.attachments.get(AlertExecution)) is None:
        raise invalid(f"{function_name} can be called only from within an alert", Condition.WRONG_STATE)
    return execution
