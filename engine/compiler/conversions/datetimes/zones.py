"""Takes dates and timestamps apart, and puts them together.

A *wall* is what a clock on the wall shows and a *utc* is what one in Greenwich does. Both are plain DuckDB TIMESTAMPs,
so calendar arithmetic needs no time zone, and a session in UTC pays nothing for zones. They end at microseconds:
`fractions.py` carries the other digits past them.
"""

from snowpond.engine.base.types import DATE, TIME, TIMESTAMP_NTZ, Kind
from snowpond.engine.compiler.conversions.datetimes.fractions import to_microsecond
from snowpond.engine.compiler.conversions.datetimes.settings import setting
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let, once

ZONED_KINDS = frozenset({Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ})
UTC = sql.literal("UTC")


def session_zone(context: Context) -> sql.Tree:
    return sql.literal(setting(context, "TIMEZONE"))


def wall_in(zone: sql.Tree, utc: sql.Tree) -> sql.Tree:
    return utc if zone == UTC else sql.call("timezone", zone, _instant(utc))


def utc_in(zone: sql.Tree, wall: sql.Tree) -> sql.Tree:
    """Of an hour that the clocks repeat, this is the first. DuckDB's own answer is the second."""
    if zone == UTC:
        return wall
    return sql.template(
        """make_timestamp(epoch_us(timezone($1, $2)) - CASE
            WHEN timezone($1, timezone($1, $2) - to_hours(1)) = $2 THEN 3600000000 ELSE 0 END)""",
        zone,
        wall,
    )


def wall_of(context: Context, value: BoundExpr) -> sql.Tree:
    value = to_microsecond(value)
    match value.kind:
        case Kind.DATE:
            return sql.cast(value.tree, TIMESTAMP_NTZ)
        case Kind.TIME:
            return sql.template("make_date(1970, 1, 1) + $1", value.tree)
        case Kind.TIMESTAMP_LTZ:
            return wall_in(session_zone(context), utc_of(value))
        case Kind.TIMESTAMP_TZ:
            return sql.template("struct_extract($1, 'utc') + to_minutes(struct_extract($1, 'minutes'))", value.tree)
    return value.tree


def date_of(context: Context, value: BoundExpr) -> sql.Tree:
    return value.tree if value.kind is Kind.DATE else sql.cast(wall_of(context, value), DATE)


def utc_of(value: BoundExpr) -> sql.Tree:
    """Of a value that has a zone."""
    value = to_microsecond(value)
    if value.kind is Kind.TIMESTAMP_TZ:
        return sql.call("struct_extract", value.tree, "utc")
    return sql.template("make_timestamp(epoch_us($1))", value.tree)


def offset_of(context: Context, value: BoundExpr) -> sql.Tree:
    """In minutes east of Greenwich."""
    if value.kind is Kind.TIMESTAMP_TZ:
        return sql.call("struct_extract", to_microsecond(value).tree, "minutes")
    zone = session_zone(context)
    return let(lambda utc: _minutes_between(utc, wall_in(zone, utc)), utc_of(value))


def from_wall(wall: sql.Tree, kind: Kind, zone: sql.Tree) -> sql.Tree:
    def with_its_offset(utc: sql.Tree, zone: sql.Tree) -> sql.Tree:
        # An old offset may have odd seconds, which are lost. It is the wall clock that is kept.
        return once(lambda utc, wall: from_wall_at(wall, _minutes_between(utc, wall), kind), utc, wall_in(zone, utc))

    if kind is Kind.TIMESTAMP_TZ and zone != UTC:
        return let(lambda wall, zone: once(with_its_offset, utc_in(zone, wall), zone), wall, zone)
    if kind in ZONED_KINDS:
        return from_utc(utc_in(zone, wall), kind, zone)
    return wall if kind is Kind.TIMESTAMP_NTZ else sql.cast(wall, DATE if kind is Kind.DATE else TIME)


def from_utc(utc: sql.Tree, kind: Kind, zone: sql.Tree) -> sql.Tree:
    """That instant, as it is seen in `zone`."""
    if kind is Kind.TIMESTAMP_LTZ:
        return _instant(utc)
    if kind is Kind.TIMESTAMP_TZ:
        if zone == UTC:
            return with_offset(utc, sql.literal(0))
        return let(lambda utc, zone: with_offset(utc, _minutes_between(utc, wall_in(zone, utc))), utc, zone)
    return from_wall(wall_in(zone, utc), kind, zone)


def from_wall_at(wall: sql.Tree, minutes: sql.Tree, kind: Kind) -> sql.Tree:
    """A wall clock with its offset. A kind that has no zone drops the offset."""
    if kind not in ZONED_KINDS:
        return from_wall(wall, kind, UTC)

    def build(wall: sql.Tree, minutes: sql.Tree) -> sql.Tree:
        utc = sql.template("$1 - to_minutes($2)", wall, minutes)
        return _instant(utc) if kind is Kind.TIMESTAMP_LTZ else with_offset(utc, minutes)

    return let(build, wall, minutes)


def with_offset(utc: sql.Tree, minutes: sql.Tree) -> sql.Tree:
    """A TIMESTAMP_TZ."""
    return sql.template(
        "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN {'utc': $1, 'minutes': CAST($2 AS SMALLINT)} END",
        utc,
        minutes,
    )


def minutes_in(hhmm: sql.Tree) -> sql.Tree:
    """An offset that is written as a number such as -530."""
    return sql.template("$1 // 100 * 60 + $1 % 100", hhmm)


def _instant(utc: sql.Tree) -> sql.Tree:
    return sql.template("make_timestamptz(epoch_us($1))", utc)


def _minutes_between(utc: sql.Tree, wall: sql.Tree) -> sql.Tree:
    return sql.call("date_sub", "minute", utc, wall)
