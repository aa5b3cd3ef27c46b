"""Which errors an exception handler may catch, in Scripting or in JavaScript."""

from snowpond.engine.base.errors import Condition, SqlError

_UNCATCHABLE = frozenset(
    {Condition.CANCELLED, Condition.SHUTDOWN, Condition.INJECTED_FAILURE, Condition.UNSUPPORTED, Condition.INTERNAL}
)


def is_catchable(error: SqlError) -> bool:
    """A cancel must end the statement. So must snowpond's own refusal: on Snowflake no handler would have run."""
    return not error.is_a(*_UNCATCHABLE)
