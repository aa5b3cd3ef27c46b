"""What browsing costs when there are many tables."""

from collections.abc import Iterator

from benchmarks.harness import Figure, ratio, served

VIEWS = 10_000
COLUMNS = """SELECT a.attname, format_type(a.atttypid, a.atttypmod) FROM pg_attribute a
    JOIN pg_class c ON c.oid = a.attrelid WHERE c.relname = 'v1' AND pg_table_is_visible(c.oid) ORDER BY a.attnum"""
CHANGE = "CREATE OR REPLACE VIEW v1 AS SELECT 1 AS a, 'x' AS b, CURRENT_DATE AS c, 1.5 AS d"


def measure() -> Iterator[Figure]:
    with served() as few, served() as many:
        for number in range(2, VIEWS + 1):
            many.sql(CHANGE.replace("v1", f"v{number}"))

        def change() -> None:
            few.sql(CHANGE)
            many.sql(CHANGE)

        change()
        work = f"One view's columns from pg_catalog among {VIEWS:,}, against alone"
        sides = (lambda: many.sql(COLUMNS)), (lambda: few.sql(COLUMNS))
        yield ratio(work, *sides, target=None)
        yield ratio(f"{work}, just after DDL", *sides, target=None, prepare=change)
