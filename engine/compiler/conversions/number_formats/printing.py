"""Prints a number by a format model."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from textwrap import wrap

from snowpond.engine.compiler.conversions.number_formats.model import Element, Model, Part

WIDE = Context(prec=500, rounding=ROUND_HALF_UP)
"""Holds any FLOAT written out in full."""
_WIDEST_EXPONENT = 7


def print_number(value: Decimal, model: Model) -> str:
    if model.find(Part.PERCENT):
        value = value.scaleb(2, WIDE)
    minimal, sign = model.find(Part.MINIMAL), model.find(Part.SIGN)
    if not minimal and not model.find(Part.EXPONENT) and value.is_finite():
        value = WIDE.quantize(value, Decimal(1).scaleb(-len(model.fraction_digits)))
    numeral = _minimal(value.copy_abs(), minimal.text) if minimal else _fixed(value, model)
    if minimal and model.find(Part.BLANK_ZERO) and not value:
        numeral = " "
    negative = value.is_signed() and not value.is_zero()
    # These stay next to the first digit, with the padding to their left.
    floating = "$" if model.find(Part.DOLLAR) else ""
    if sign is None and not model.is_hexadecimal:
        floating = ("-" if negative else "" if minimal else _blank(model.numeral[0])) + floating
    elif sign and sign in model.before and sign.text.upper() == "S":
        floating = ("-" if negative else "+") + floating
    digits = numeral.lstrip(" ")
    padding = numeral[: len(numeral) - len(digits)]
    before = [each for each in model.before if each.part is not Part.SIGN or each.text.upper() == "MI"]
    return _in_place(before, negative) + padding + floating + digits + _in_place(model.after, negative)


def _in_place(elements: Iterable[Element], negative: bool) -> str:
    def printed(element: Element) -> str:
        if element.part is Part.SIGN:
            return "-" if negative else "+" if element.text.upper() == "S" else _blank(element)
        return element.text if element.part in (Part.LITERAL, Part.PERCENT) else ""

    return "".join(map(printed, elements))


def _fixed(value: Decimal, model: Model) -> str:
    width, places = len(model.whole_digits), len(model.fraction_digits)
    exponent, power = model.find(Part.EXPONENT), 0
    if exponent and value and value.is_finite():
        value = Context(prec=places + 1, rounding=ROUND_HALF_UP).plus(value)
        power = value.adjusted()
    whole, fraction = "#" * (width + 1), ""
    if value.is_finite():
        rounded = WIDE.quantize(value.scaleb(-power, WIDE), Decimal(1).scaleb(-places))
        whole, _, fraction = f"{rounded.copy_abs():f}".partition(".")
        whole = (_hexadecimal(int(rounded), model) if model.is_hexadecimal else whole).lstrip("0")
    if len(whole) > width:
        whole, fraction = "#" * width, "#" * places
    least = max(len(model.whole_digits.lstrip("9Xx")), 0 if model.find(Part.BLANK_ZERO) or not width else 1)
    fraction = fraction.rstrip("0").ljust(len(model.fraction_digits.rstrip("9")), "0")
    return (
        "".join(reversed(_cells(model.whole[::-1], whole.zfill(least)[::-1])))
        + ("." if model.find(Part.POINT) else "")
        + "".join(_cells(model.fraction, fraction))
        + (_exponent(power, exponent) if exponent else "")
    )


def _cells(elements: Sequence[Element], digits: str) -> list[str]:
    """What each element prints. Both the elements and the digits run outwards from the point."""
    cells = []
    for element in elements:
        if element.part is Part.DIGIT:
            cells.append(digits[:1] or _blank(element))
            digits = digits[1:]
        elif element.part is Part.GROUP:
            cells.append("," if digits else _blank(element))
        elif element.part is Part.LITERAL:
            cells.append(element.text)
    return cells


def _hexadecimal(value: int, model: Model) -> str:
    limit = 16 ** len(model.whole_digits)
    unsigned = value + limit if -limit <= value < 0 and not model.find(Part.SIGN) else abs(value)
    return format(unsigned, "x" if "x" in model.whole_digits else "X")


def _exponent(power: int, element: Element) -> str:
    letter, width = element.text[0], len(element.text) - 2
    if not width:
        return f"{letter}{power}".ljust(0 if element.compact else _WIDEST_EXPONENT)
    digits = str(abs(power)).zfill(width)
    return letter + ("-" if power < 0 else "+") + (digits if len(digits) == width else "#" * width)


def _minimal(value: Decimal, element: str) -> str:
    if not value.is_finite():
        return "NaN" if value.is_nan() else "inf"
    positional = f"{value:f}"
    mantissa, _, power = f"{WIDE.normalize(value):E}".partition("E")
    scientific = f"{mantissa}{'e' if element[0] == 't' else 'E'}{int(power)}"
    name, _, arguments = element.upper().partition("(")
    if not arguments:
        return {"TM9": positional, "TME": scientific, "TM": min(positional, scientific, key=len)}[name]
    places, _, group = arguments.rstrip(")").partition(",")
    if places != "ALL" and len(positional.partition(".")[2]) > int(places):
        positional = f"{WIDE.quantize(value, Decimal(1).scaleb(-int(places))):f}"
    whole, point, fraction = positional.partition(".")
    return (",".join(wrap(whole[::-1], int(group)))[::-1] if group else whole) + point + fraction


def _blank(element: Element) -> str:
    return "" if element.compact else " "
