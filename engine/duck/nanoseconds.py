"""A time is held in microseconds, as DuckDB's own are, until a value needs more. Its type then has `nanos`:

    2030-01-07 09:30:00.123456       TIMESTAMP '2030-01-07 09:30:00.123456'
    2030-01-07 09:30:00.123456789    {'micros': TIMESTAMP '2030-01-07 09:30:00.123456', 'nanos': 789}

The struct compares, sorts and groups as the time does, and unlike DuckDB's TIMESTAMP_NS it reaches the year 9999.
DuckDB has no cast between the two forms, so code that forgets one of them fails, and cuts no digit.

Nothing says beforehand how many digits the texts of a column have. They are read as microseconds, and one with more
raises `lost`. `runtime/retries.py` then binds the statement again, in a session that reads nanoseconds from there on.
A table's column is widened as one of integers is: see `integers.py`.
"""

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import SqlType
from snowpond.engine.duck import sql

IN_TEXT = r"\.\d{6}0{0,2}[1-9]"
"""Finds a fraction of a second that microseconds cannot hold."""
_LOST = "A time with more than six digits of a second is not supported by snowpond in this place"
FAILURE = sql.fail(Condition.NANOSECONDS_LOST, _LOST)


def lost() -> SqlError:
    return SqlError(_LOST, Condition.NANOSECONDS_LOST)


def joined(micros: sql.Tree, nanos: sql.Tree) -> sql.Tree:
    text = "CASE WHEN $1 IS NOT NULL THEN {'micros': $1, 'nanos': CAST($2 AS SMALLINT)} END"
    return sql.template(text, micros, nanos)


def micros_of(tree: sql.Tree, type_: SqlType) -> sql.Tree:
    return sql.call("struct_extract", tree, "micros") if type_.nanos else tree


def nanos_of(tree: sql.Tree, type_: SqlType) -> sql.Tree:
    """From 0 to 999."""
    return sql.call("struct_extract", tree, "nanos") if type_.nanos else sql.literal(0)


def held_as(tree: sql.Tree, source: SqlType, target: SqlType, failure: sql.Tree = FAILURE) -> sql.Tree:
    """The same value in the target's form. It is a `failure` if that has no room for its nanoseconds."""
    if source.nanos == target.nanos:
        return tree
    if target.nanos:
        return joined(tree, sql.literal(0))
    text = "CASE WHEN struct_extract($1, 'nanos') <> 0 THEN $2 ELSE struct_extract($1, 'micros') END"
    return sql.template(text, tree, failure)


def read(text: sql.Tree) -> sql.Tree:
    """The digits of an ISO 8601 time that DuckDB's cast leaves out."""
    return sql.template("CAST(rpad(regexp_extract($1, $2, 1), 3, '0') AS SMALLINT)", text, r"\.\d{6}(\d{1,3})")


def written(text: sql.Tree, tree: sql.Tree, type_: SqlType) -> sql.Tree:
    """DuckDB's `text` for the microseconds of `tree`, with the rest of its digits."""
    if not type_.nanos:
        return text
    return sql.template(
        """CASE WHEN $nanos = 0 THEN $text ELSE regexp_replace($text, $seconds,
            $same || rpad(regexp_extract($text, $seconds, 2), 6, '0') || rtrim(printf('%03d', $nanos), '0')) END""",
        text=text,
        nanos=nanos_of(tree, type_),
        seconds=r"(:\d\d:\d\d)\.?(\d*)",
        same=r"\1.",
    )
