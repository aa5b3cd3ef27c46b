"""Snowflake's own data metric functions, those of SNOWFLAKE.CORE. Each is a query of the column C of the table T."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.types import NUMERIC_KINDS, TIMESTAMP_KINDS, Kind
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.data_metrics.function import over_tables
from snowpond.engine.syntax.trees import stored_expression

SYSTEM_SCHEMA = ("SNOWFLAKE", "CORE")
_TEXT = {Kind.TEXT}
_SCALARS = {*NUMERIC_KINDS, *TIMESTAMP_KINDS, Kind.DATE, Kind.TEXT}


@dataclass(frozen=True)
class SystemMetric:
    name: str
    kinds: Collection[Kind]
    body: str
    widths: range = range(1, 2)
    """How many columns it takes on a table. A direct call gives it one."""
    has_condition: bool = False
    """It takes a lambda after its column, and C is what that gives."""

    def takes(self, given: Sequence[Sequence[Kind]], *, exactly: bool = True) -> bool:
        return len(given) == 1 and len(given[0]) in self.widths and all(kind in self.kinds for kind in given[0])

    def value(self, tables: Sequence[BoundRelation], context: Context) -> BoundExpr:
        [rows] = tables
        names = [(f"C{place or ''}", False) for place in range(len(rows.fields))]
        return over_tables(stored_expression(self.body), {"T": rows.renamed(names)}, context)


def _aggregate(name: str, kinds: Collection[Kind], expression: str) -> SystemMetric:
    return SystemMetric(name, kinds, f"SELECT {expression} FROM t")


def _count_and_percent(prefix: str, kinds: Collection[Kind], condition: str) -> tuple[SystemMetric, SystemMetric]:
    """The percentage is of all rows, those with NULL included."""
    count = f"COUNT(IFF({condition}, 1, NULL))"
    percent = f"100::FLOAT * {count} / NULLIF(COUNT(*), 0)"
    return _aggregate(f"{prefix}_COUNT", kinds, count), _aggregate(f"{prefix}_PERCENT", kinds, percent)


FRESHNESS = SystemMetric(
    "FRESHNESS",
    {Kind.DATE, Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ},
    "SELECT DATEDIFF(SECOND, MAX(c)::TIMESTAMP_LTZ, CURRENT_TIMESTAMP()) FROM t",
    range(2),
)
_REJECTED_COUNT, _REJECTED_PERCENT = _count_and_percent("REJECTED", _SCALARS, "NOT c")

SYSTEM_METRICS = {
    metric.name: metric
    for metric in (
        FRESHNESS,
        SystemMetric("ROW_COUNT", (), "SELECT COUNT(*) FROM t", range(1)),
        SystemMetric(
            "DUPLICATE_COUNT",
            _SCALARS,
            "SELECT COUNT(*) FROM (SELECT *, COUNT(*) AS n FROM t GROUP BY ALL) WHERE n > 1",
            range(1, 2**31),
        ),
        replace(_REJECTED_COUNT, name="ACCEPTED_VALUES", has_condition=True),
        replace(_REJECTED_PERCENT, name="ACCEPTED_VALUES_PERCENT", has_condition=True),
        _aggregate("UNIQUE_COUNT", _SCALARS, "COUNT(DISTINCT c)"),
        *_count_and_percent("NULL", _SCALARS, "c IS NULL"),
        *_count_and_percent("NOT_NULL", _SCALARS, "c IS NOT NULL"),
        *_count_and_percent("BLANK", _TEXT, "TRIM(c) = ''"),
        *_count_and_percent("EMPTY_STRING", _TEXT, "c = ''"),
        *_count_and_percent("ZERO", NUMERIC_KINDS, "c = 0"),
        *_count_and_percent("NEGATIVE", NUMERIC_KINDS, "c < 0"),
        *_count_and_percent("TRUE", {Kind.BOOLEAN}, "c"),
        *_count_and_percent("FALSE", {Kind.BOOLEAN}, "NOT c"),
        *(_aggregate(name, NUMERIC_KINDS, f"{name}(c)") for name in ("MIN", "MAX", "SUM", "AVG", "MEDIAN")),
        *(_aggregate(name, NUMERIC_KINDS, f"{name}(c::FLOAT)") for name in ("STDDEV", "VARIANCE")),
        *(_aggregate(f"STRING_LENGTH_{name}", _TEXT, f"{name}(LENGTH(c))") for name in ("MIN", "MAX", "AVG")),
    )
}
