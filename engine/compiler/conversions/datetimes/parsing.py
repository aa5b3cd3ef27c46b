"""Reads one text as a date or time. This is the definition: `reading` only adds short cuts to it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.moments import with_nanos
from snowpond.engine.base.types import Kind
from snowpond.engine.compiler.conversions.datetimes.elements import ELEMENTS, MONTHS, pieces
from snowpond.engine.compiler.conversions.datetimes.settings import AUTO

MILLISECONDS_IN_A_YEAR = 31_536_000_000
"""An integer in a string counts seconds below this, milliseconds below a thousand times this, and so on."""

_FLAGS = re.IGNORECASE | re.ASCII
_INTEGER = re.compile(r"\s*[-+]?\d{1,30}\s*", _FLAGS)
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_CLOCK = r"(?P<hour>\d\d?)(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:\.(?P<fraction>\d{0,9})\d*)?)?)?"
_ZONE = r"(?:\s*(?P<offset>z|[-+]\d\d?(?::?\d\d)?))?"
_ISO_TIMESTAMP = rf"\s*(?P<year>\d{{1,4}})-(?P<month>\d\d?)-(?P<day>\d\d?)(?:(?:t|\s+){_CLOCK}|(?=\s)|$){_ZONE}\s*"
_OTHER_TIMESTAMPS = (
    *("MM/DD/YYYY", "DD-MON-YYYY", "MM/DD/YYYY HH24:MI:SS", "DY MON DD HH24:MI:SS TZHTZM YYYY"),
    *(f"DY, DD MON YYYY {clock}{zone}" for clock in ("HH24:MI:SS.FF", "HH12:MI:SS.FF AM") for zone in ("", " TZHTZM")),
)


def parse(text: str, kind: Kind, format_: str, century: int, zone: str) -> date | time | None:
    """None if it cannot be read. `century` is TWO_DIGIT_CENTURY_START, and `zone` is for a text with no offset."""
    is_auto = format_.upper() == AUTO
    with suppress(ValueError, OverflowError):
        if is_auto and _INTEGER.fullmatch(text):
            instant, nanos = _from_epoch(int(text))
            if kind is Kind.TIME:
                return instant.time().replace(microsecond=0)
            instant = instant.astimezone(ZoneInfo(zone)) if kind is Kind.TIMESTAMP_TZ else instant
            return _with_nanos(_as(kind, instant, zone), nanos)
        for pattern in _automatic(kind is Kind.TIME) if is_auto else (_pattern(format_),):
            if match := pattern.fullmatch(text):
                fields = match.groupdict()
                nanos = int((fields.get("fraction") or "").ljust(9, "0")[6:])
                return _with_nanos(_as(kind, _assembled(fields, century), zone), nanos)
    return None


def unreadable(text: str, kind: Kind, format_: str) -> SqlError:
    noun = kind.partition("_")[0].lower()
    if format_.upper() == AUTO:
        condition = {"date": Condition.INVALID_DATE, "time": Condition.INVALID_TIME}.get(
            noun, Condition.INVALID_TIMESTAMP
        )
        return SqlError(f"{noun.capitalize()} '{text}' is not recognized", condition)
    return SqlError(f"Can't parse '{text}' as {noun} with format '{format_}'", Condition.INVALID_DATETIME)


@cache
def _automatic(is_time: bool) -> list[re.Pattern[str]]:
    if is_time:
        return [re.compile(rf"\s*(?=\d+:){_CLOCK}(?:\s*(?P<half>[ap]m))?{_ZONE}\s*", _FLAGS)]
    return [re.compile(_ISO_TIMESTAMP, _FLAGS), *map(_pattern, _OTHER_TIMESTAMPS)]


@lru_cache(maxsize=256)
def _pattern(format_: str) -> re.Pattern[str]:
    """Each element is an atomic group, so no format can make the match backtrack. RE2 could not express that."""
    atomic = (f"(?>{fragment})" for fragment in _fragments(format_.strip()))
    return re.compile(r"\s*+".join(("", *atomic, "")), _FLAGS)


def _fragments(format_: str) -> Iterator[str]:
    """White space may come before any of them, and must come where the format has some."""
    parts, seen = pieces(re.sub(r"\s+", " ", format_)), set()
    for before, piece, after in zip((None, *parts), parts, (*parts[1:], None), strict=False):
        if isinstance(piece, str):
            if not (piece == "." and _is_fraction(after)):
                yield r"(?<=\s)" if piece.isspace() else re.escape(piece.strip())
            continue
        group = f"(?:{piece.reads})" if piece.field in seen else f"(?P<{piece.field}>{piece.reads})"
        seen.add(piece.field)
        yield rf"(?:\.{group})?" if before == "." and _is_fraction(piece) else group


def _is_fraction(piece: object) -> bool:
    return getattr(piece, "field", None) == ELEMENTS["FF"].field


def _assembled(fields: Mapping[str, str | None], century: int) -> datetime:
    def number(field: str, default: int = 0) -> int:
        return int(fields.get(field) or default)

    year = century + (number("short_year") - century) % 100 if "short_year" in fields else number("year", 1970)
    name = fields.get("month_name")
    month = _MONTH_NUMBERS[name[:3].lower()] if name else number("month", 1)
    hour, half = number("hour12", number("hour")), fields.get("half")
    if half or "hour12" in fields:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (half[0] in "pP") if half else hour
    microsecond = int((fields.get("fraction") or "").ljust(6, "0")[:6])
    offset = _offset(text, number("offset_minute")) if (text := fields.get("offset")) else None
    return datetime(year, month, number("day", 1), hour, number("minute"), number("second"), microsecond, offset)


def _offset(text: str, extra_minutes: int) -> timezone:
    digits = text.lstrip("+-zZ")
    hours, _, minutes = digits.partition(":") if ":" in digits or len(digits) <= 2 else (digits[:-2], "", digits[-2:])
    if int(minutes or extra_minutes) > 59:
        raise ValueError(text)
    size = timedelta(hours=int(hours or 0), minutes=int(minutes or extra_minutes))
    return timezone(-size if text[0] == "-" else size)


def _from_epoch(count: int) -> tuple[datetime, int]:
    thousands = sum(abs(count) >= MILLISECONDS_IN_A_YEAR * 1000**power for power in range(3))
    micros, nanos = divmod(count * 1000 ** (3 - thousands), 1000)
    return EPOCH + timedelta(microseconds=micros), nanos


def _with_nanos(value: date | time, nanos: int) -> date | time:
    return with_nanos(value, nanos) if isinstance(value, datetime | time) else value


def _as(kind: Kind, moment: datetime, zone: str) -> date | time:
    match kind:
        case Kind.DATE:
            return moment.date()
        case Kind.TIME:
            return moment.time()
        case Kind.TIMESTAMP_NTZ:
            return moment.replace(tzinfo=None)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(zone))
        with suppress(OverflowError):  # by way of UTC, so that a time that the clocks skip moves on
            moment = moment.astimezone(UTC).astimezone(ZoneInfo(zone))
    if kind is Kind.TIMESTAMP_TZ:  # it keeps only whole minutes of an offset
        minutes = int((moment.utcoffset() or timedelta()) / timedelta(minutes=1))
        moment = moment.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    return moment
