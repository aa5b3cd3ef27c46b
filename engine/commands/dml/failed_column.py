"""Names the table and column in the error of a write, as Snowflake does:

    DML operation to table DB.PUBLIC.T failed on column N with error: Numeric value 'abc' is not recognized

DuckDB does not say which column a value was meant for, and a check around each value would slow every write. So the
column is looked for only after a failure. DuckDB computes just the columns that a query reads, so reading the first k
columns of the new rows fails exactly when the culprit is among them, and a binary search finds it.
"""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import Arguments
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.deltas import Delta

BAD_VALUES = (
    Condition.DIVISION_BY_ZERO,
    Condition.INVALID_DATETIME,
    Condition.INVALID_TEXT,
    Condition.NOT_NULL,
    Condition.OUT_OF_RANGE,
    Condition.TOO_LONG,
)


@contextmanager
def naming_failed_column(session: Session, delta: Delta, arguments: Arguments) -> Iterator[None]:
    """If the block fails on a value of `delta`, say which column. An error elsewhere, as in WHERE, is left as it is."""
    try:
        yield
    except SqlError as error:
        if not error.is_a(*BAD_VALUES):
            raise
        rows, columns = sql.aliased(sql.replaced(delta.rows, _by_column), "delta"), delta.table.columns
        failures: dict[int, SqlError] = {}

        def fails(count: int) -> bool:
            read = sql.call("hash", 0, *(sql.column(column.slot) for column in columns[:count]))
            try:
                with session.cursor() as cursor:
                    cursor.run(sql.select([sql.call("max", read)], rows), arguments)
            except SqlError as failure:
                if failure.is_a(Condition.CANCELLED):
                    raise
                failures[count] = failure
            return count in failures

        count = bisect_left(range(len(columns) + 1), True, key=fails)
        if count == 0 or (failure := failures.get(count)) is None or not failure.is_a(*BAD_VALUES):
            raise
        table, column = session.catalog.qualified(delta.table), columns[count - 1].name
        problem = failure.message.removesuffix(f": {column}")
        message = f"DML operation to table {table} failed on column {column} with error: {problem}"
        raise failure.reworded(message) from error.__cause__


def _by_column(node: sql.Tree) -> sql.Tree | None:
    """VALUES as a list for each column, since DuckDB computes all the cells of VALUES, whether they are read or not."""
    if not isinstance(node, exp.Values) or not node.alias_column_names:
        return None
    columns = zip(*(row.expressions for row in node.expressions), strict=True)
    items = [
        sql.alias(sql.call("list_extract", sql.call("list_value", *cells), sql.column("place")), name)
        for cells, name in zip(columns, node.alias_column_names, strict=True)
    ]
    query = sql.template("SELECT $1 FROM generate_series(1, $2) AS places(place)", items, len(node.expressions))
    return sql.aliased(query, node.alias)
