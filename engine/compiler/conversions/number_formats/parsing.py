"""Parses a number by a format model, which is turned into a regular expression."""

import re
from decimal import Decimal
from functools import lru_cache

from snowpond.engine.base.errors import unsupported
from snowpond.engine.base.regex import Regex, compile_regex
from snowpond.engine.compiler.conversions.number_formats.model import Element, Model, Part, alternatives, read_model
from snowpond.engine.compiler.conversions.number_formats.printing import WIDE, print_number

_EXPONENT = "E(?P<power>[-+]?[0-9]{1,3})"
_POSITIONAL = r"(?P<whole>[0-9]*)(?:\.(?P<fraction>[0-9]*))?"
_MINIMAL = {"TM9": _POSITIONAL, "TME": _POSITIONAL + _EXPONENT, "TM": f"{_POSITIONAL}(?:{_EXPONENT})?"}
_SEPARATORS = re.compile("[^0-9A-Fa-f]")


def parse_number(text: str, models: str) -> Decimal | None:
    for pattern, model in compiled(models):
        if (match := pattern.fullmatch(text)) and _has_digits(text[match.start(pattern.groupindex["whole"]) :], model):
            value = _value(match.groupdict(""), model)
            # In exact mode, a model reads only what it would print.
            is_exact = model.numeral[0].exact and not model.find(Part.MINIMAL)
            if not is_exact or print_number(value, model).upper() == text.upper():
                return value
    return None


@lru_cache(maxsize=256)
def compiled(models: str) -> list[tuple[Regex, Model]]:
    return [(compile_regex("(?i)" + _pattern(each)), each) for each in map(read_model, alternatives(models))]


def _has_digits(numeral: str, model: Model) -> bool:
    """A pattern whose digits are all optional matches a bare point too. Only B reads a blank as zero."""
    first = "[0-9A-Fa-f]" if model.is_hexadecimal else "[0-9]"
    return bool(model.find(Part.BLANK_ZERO) or re.match(rf"\.?{first}", numeral))


def _value(groups: dict[str, str], model: Model) -> Decimal:
    whole, fraction = (_SEPARATORS.sub("", groups.get(key, "")) for key in ("whole", "fraction"))
    power = int(groups.get("power") or 0) - (2 if model.find(Part.PERCENT) else 0)
    value = Decimal(int(whole or "0", 16) if model.is_hexadecimal else f"0{whole}.{fraction}").scaleb(power, WIDE)
    return value.copy_negate() if groups["sign"] == "-" else value


def _pattern(model: Model) -> str:
    minimal = model.find(Part.MINIMAL)
    if minimal and "(" in minimal.text:
        raise unsupported(f"Parsing a number with the format element {minimal.text}")
    sign = "" if model.find(Part.SIGN) else " *(?P<sign>[-+]?)"
    dollar = r" *\$" if model.find(Part.DOLLAR) else ""
    numeral = _MINIMAL[minimal.text.upper()] if minimal else _fixed(model)
    before, after = ("".join(map(_in_place, elements)) for elements in (model.before, model.after))
    return rf"\s*{before}{sign}{dollar} *{numeral} *{after}\s*"


def _in_place(element: Element) -> str:
    match element.part:
        case Part.SIGN:
            return " *(?P<sign>[-+])" if element.text.upper() == "S" else "(?P<sign>[-+ ]?)"
        case Part.LITERAL | Part.PERCENT:
            return re.escape(element.text).replace(r"\ ", " +")
        case Part.GROUP:
            return ",?"
    return " ?" if element.part is Part.OPTIONAL_SPACE else ""


def _fixed(model: Model) -> str:
    if any(each.part is Part.LITERAL and any(map(str.isalnum, each.text)) for each in model.numeral):
        raise unsupported("Parsing a number with a format that has quoted text among its digits")
    digit = "[0-9A-F]" if model.is_hexadecimal else "[0-9]"
    required = max(len(model.whole_digits.lstrip("9Xx")), 0 if model.find(Part.BLANK_ZERO) else 1)
    optional = len(model.whole_digits) - required
    # Read outwards from the point, each optional digit may be there only if the one before it is.
    whole, opened = "", 0
    for element in model.whole:
        if element.part is Part.DIGIT:
            whole += ")?" if 0 < opened <= optional else ""
            opened += 1
        whole += digit if element.part is Part.DIGIT else _in_place(element)
    whole = "(?:" * max(optional, 0) + whole + (")?" if 0 < opened == optional else "")
    fraction, needed = "", len(model.fraction_digits.rstrip("9"))
    for element in model.fraction:
        is_digit = element.part is Part.DIGIT
        fraction += (digit if needed > 0 else f"{digit}?") if is_digit else _in_place(element)
        needed -= is_digit
    point = rf"(?:\.(?P<fraction>{fraction})){'' if '0' in model.fraction_digits else '?'}"
    return (
        f"(?P<whole>0*{whole})"
        + (point if model.find(Part.POINT) else "")
        + (f" *{_EXPONENT}" if model.find(Part.EXPONENT) else "")
    )
