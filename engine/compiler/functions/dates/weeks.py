"""Weeks, under WEEK_START and WEEK_OF_YEAR_POLICY. Each function takes the tree of a DATE."""

from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let

MONDAY = 1


def days_into_week(call: Call, day: sql.Tree) -> sql.Tree:
    return sql.template("CAST((isodow($1) + $2) % 7 AS INTEGER)", day, 7 - (call.setting("WEEK_START") or MONDAY))


def week_start(call: Call, day: sql.Tree) -> sql.Tree:
    return let(lambda day: sql.template("$1 - $2", day, days_into_week(call, day)), day)


def day_of_week(call: Call, day: sql.Tree) -> sql.Tree:
    if call.setting("WEEK_START"):
        return sql.template("CAST($1 + 1 AS BIGINT)", days_into_week(call, day))
    return sql.call("dayofweek", day)


def week_of_year(call: Call, day: sql.Tree) -> sql.Tree:
    if not call.setting("WEEK_OF_YEAR_POLICY"):
        return sql.template("(dayofyear($1) + 6) // 7", _middle_of_week(call, day))
    return let(lambda day: sql.template("(dayofyear($1) - $2 + 12) // 7", day, days_into_week(call, day)), day)


def year_of_week(call: Call, day: sql.Tree) -> sql.Tree:
    return sql.call("year", day if call.setting("WEEK_OF_YEAR_POLICY") else _middle_of_week(call, day))


def _middle_of_week(call: Call, day: sql.Tree) -> sql.Tree:
    """A week belongs to the year that has four of its days, and so has this one."""
    return sql.template("$1 + 3", week_start(call, day))
