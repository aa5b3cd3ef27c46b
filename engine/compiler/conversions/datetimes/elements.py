"""The elements of a format such as `YYYY-MM-DD"T"HH24:MI`, with how each is read and written."""

import re
from functools import lru_cache

from msgspec import Struct

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)


class Element(Struct, frozen=True):
    field: str
    reads: str
    """A regular expression for all that it accepts."""
    code: str = ""
    """Its code for DuckDB's strftime and strptime, if it has one."""
    usual: str = ""
    """A regular expression for texts that strptime reads by that code just as Snowflake does."""
    writes: str = ""
    """What writes it if there is no code: a template over `$wall` and the offset, `$minutes`."""
    writes_nanos: str = ""
    """What writes it instead for a value that has `$nanos`."""


def _padded_and_bare(padded: str, bare: str, field: str, letter: str, usual: str) -> dict[str, Element]:
    element = Element(field, r"\d{1,2}+", f"%{letter}", usual)
    return dict.fromkeys(padded.split(), element) | dict.fromkeys(
        bare.split(), Element(field, element.reads, f"%-{letter}", usual)
    )


def _fraction(digits: int) -> Element:
    writes = f"left(strftime($wall, '%f000'), {digits})"
    writes_nanos = f"left(strftime($wall, '%f') || printf('%03d', $nanos), {digits})"
    code = {3: "%g", 6: "%f", 9: "%f000"}.get(digits, "")
    return Element("fraction", r"\d{1,9}+", code, writes=writes, writes_nanos=writes_nanos)


_MONTH_NAME = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)
_OFFSET_HOUR = "CASE WHEN $minutes < 0 THEN '-' ELSE '+' END || printf('%02d', abs($minutes) // 60)"
_OFFSET_MINUTE = "printf('%02d', abs($minutes) % 60)"
_OFFSET = r"z|(?:[-+]|(?<!\d))\d{1,2}+"

ELEMENTS = {
    **dict.fromkeys(("YYYY", "UUUU"), Element("year", r"\d{1,4}+", "%Y", r"[1-9]\d\d\d")),
    "YY": Element("short_year", r"\d{1,2}+", "%y"),
    "Y": Element("short_year", r"\d{1,2}+", "%-y"),
    **_padded_and_bare("MM", "MO", "month", "m", r"\d\d?"),
    "MON": Element("month_name", _MONTH_NAME, "%b", "[A-Za-z]{3}"),
    "MMMM": Element("month_name", _MONTH_NAME, "%B", "[A-Za-z]{3,9}"),
    **_padded_and_bare("DD", "D", "day", "d", r"\d\d?"),
    "DY": Element("weekday", "mon|tue|wed|thu|fri|sat|sun", "%a", "[A-Za-z]{3}"),
    **_padded_and_bare("HH24 HH", "H24 H", "hour", "H", r"\d\d?"),
    **_padded_and_bare("HH12", "H12", "hour12", "I", r"\d\d?"),
    **dict.fromkeys(("AM", "PM"), Element("half", "[ap]m", "%p", "[AP]M")),
    "P": Element("half", "[ap]", writes="left(strftime($wall, '%p'), 1)"),
    **_padded_and_bare("MI", "ME", "minute", "M", r"\d\d?"),
    **_padded_and_bare("SS", "S", "second", "S", r"\d\d?"),
    "FF": _fraction(9),
    **{f"FF{digits}": _fraction(digits) for digits in range(10)},
    **{
        f"TZH{colon}TZM": Element(
            "offset",
            rf"{_OFFSET}(?::?\d{{1,2}}+)?",
            writes=f"CASE WHEN $minutes = 0 THEN 'Z' ELSE {_OFFSET_HOUR} || '{colon}' || {_OFFSET_MINUTE} END",
        )
        for colon in (":", "")
    },
    "TZH": Element("offset", _OFFSET, writes=f"CASE WHEN $minutes = 0 THEN 'Z' ELSE {_OFFSET_HOUR} END"),
    "TZM": Element("offset_minute", r"\d{1,2}+", writes=_OFFSET_MINUTE),
}
_SHY = frozenset({"Y", "MO", "D", "H", "ME", "S", "P"})
"""These are elements only in a word that is all elements, so that `hours` stays as it is."""
_ANY = "|".join(sorted(ELEMENTS, key=len, reverse=True))
_BOLD = "|".join(sorted(ELEMENTS.keys() - _SHY, key=len, reverse=True))


def tokens(format_: str) -> list[str]:
    """The names of its elements, and its literal texts, each led by a double quote."""
    found = []
    for part in re.findall(r'(?is)"[^"]*"?|(?:TZH:TZM|[a-z0-9])+|.', format_, re.ASCII):
        if part[0] == '"' or not part.isascii():
            found.append('"' + part.strip('"'))
            continue
        names = _ANY if re.fullmatch(f"(?i)(?:{_ANY}|T)*+", part) else _BOLD
        found += [name.upper() or '"' + other for name, other in re.findall(f"(?is)({names})|(.)", part)]
    return found


@lru_cache(maxsize=256)
def pieces(format_: str) -> tuple[Element | str, ...]:
    """Its elements, and the literal text between them."""
    return tuple(ELEMENTS.get(token) or token[1:] for token in tokens(format_) if token != '"')
