"""The session parameters that change how dates and times are read, written and counted."""

from typing import Any

from snowpond.engine.base.types import TIMESTAMP_KINDS, TYPES_BY_NAME, Kind, SqlType
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.model.parameters import define_parameter

AUTO = "AUTO"
DEFAULT_OUTPUT_FORMATS = {
    Kind.DATE: "YYYY-MM-DD",
    Kind.TIME: "HH24:MI:SS",
    Kind.TIMESTAMP_NTZ: "YYYY-MM-DD HH24:MI:SS.FF3",
    Kind.TIMESTAMP_LTZ: "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
    Kind.TIMESTAMP_TZ: "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
}

for _family in ("DATE", "TIME", "TIMESTAMP"):
    define_parameter(f"{_family}_INPUT_FORMAT", AUTO, f"The format in which text is read as a {_family}")
for _kind, _format in DEFAULT_OUTPUT_FORMATS.items():
    _own = "" if _kind in (Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ) else _format
    define_parameter(f"{_kind}_OUTPUT_FORMAT", _own, f"The format in which a {_kind} becomes text")
define_parameter(
    "TIMESTAMP_OUTPUT_FORMAT", DEFAULT_OUTPUT_FORMATS[Kind.TIMESTAMP_TZ], "For timestamps with no format of their own"
)
define_parameter(
    "TIMESTAMP_TYPE_MAPPING", "TIMESTAMP_NTZ", "The type that TIMESTAMP means", choices=tuple(sorted(TIMESTAMP_KINDS))
)
define_parameter("TIMESTAMP_DAY_IS_ALWAYS_24H", False, "Whether adding days ignores daylight saving time")
define_parameter("TWO_DIGIT_CENTURY_START", 1970, "The earliest year that two digits can mean", bounds=(1900, 2100))
define_parameter("WEEK_OF_YEAR_POLICY", 0, "0 for weeks like ISO's, 1 if January 1 is in week 1", bounds=(0, 1))
define_parameter("WEEK_START", 0, "The first day of the week, from 1 for Monday. 0 is like ISO", bounds=(0, 7))


def setting(context: Context, name: str) -> Any:
    return context.parameters[name]


def input_format(context: Context, kind: Kind) -> str:
    return setting(context, f"{'TIMESTAMP' if kind in TIMESTAMP_KINDS else kind}_INPUT_FORMAT") or AUTO


def output_format(context: Context, kind: Kind) -> str:
    chosen: str = setting(context, f"{kind}_OUTPUT_FORMAT")
    if not chosen and kind in TIMESTAMP_KINDS:
        chosen = setting(context, "TIMESTAMP_OUTPUT_FORMAT")
    return DEFAULT_OUTPUT_FORMATS[kind] if chosen.upper() in ("", AUTO) else chosen


def mapped_timestamp(context: Context) -> SqlType:
    """The type that a plain TIMESTAMP means."""
    return TYPES_BY_NAME[setting(context, "TIMESTAMP_TYPE_MAPPING")]
