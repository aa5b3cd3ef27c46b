"""Reads a format model into its elements."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

from snowpond.engine.base.errors import Condition, SqlError

_MAX_DIGITS = 100


class Part(Enum):
    """The kinds of element, each with the pattern that spells it."""

    LITERAL = r'"(?:[^"]|"")*"|[-;:=/() ]'
    MINIMAL = r"TM9\((?:ALL|[0-9]{1,2})(?:,[1-9][0-9]?)?\)|TM[9E]?"
    MODIFIER = "F[MX]"
    DIGIT = "[09X]"
    GROUP = "[,G]"
    POINT = "[.D]"
    EXPONENT = "E{2,7}"
    SIGN = "S|MI"
    DOLLAR = r"\$"
    PERCENT = "%"
    BLANK_ZERO = "B"
    OPTIONAL_SPACE = "_"


_ELEMENT = re.compile("|".join(f"(?P<{part.name}>{part.value})" for part in Part), re.IGNORECASE | re.ASCII)
_ALTERNATIVE = re.compile(r'(?:^|\|)((?:"[^"]*"|[^|])*)')
_REPEATABLE = frozenset({Part.LITERAL, Part.DIGIT, Part.GROUP, Part.OPTIONAL_SPACE})
_FIXED_ONLY = frozenset({Part.DIGIT, Part.GROUP, Part.POINT, Part.EXPONENT})
_NUMERAL = _FIXED_ONLY | {Part.MINIMAL}


class Element(NamedTuple):
    part: Part
    text: str
    compact: bool
    """FM is in force."""
    exact: bool
    """FX is in force."""


@dataclass(frozen=True)
class Model:
    before: Sequence[Element]
    numeral: Sequence[Element]
    """From the first digit to the last, or the exponent. Literals may stand among them."""
    after: Sequence[Element]

    @cached_property
    def _by_part(self) -> dict[Part, Element]:
        return {element.part: element for element in (*self.before, *self.numeral, *self.after)}

    def find(self, part: Part) -> Element | None:
        return self._by_part.get(part)

    @cached_property
    def whole(self) -> Sequence[Element]:
        parts = [element.part for element in self.numeral]
        return self.numeral[
            : min(parts.index(end) if end in parts else len(parts) for end in (Part.POINT, Part.EXPONENT))
        ]

    @cached_property
    def fraction(self) -> Sequence[Element]:
        return [each for each in self.numeral[len(self.whole) :] if each.part not in (Part.POINT, Part.EXPONENT)]

    @cached_property
    def whole_digits(self) -> str:
        return "".join(element.text for element in self.whole if element.part is Part.DIGIT)

    @cached_property
    def fraction_digits(self) -> str:
        return "".join(element.text for element in self.fraction if element.part is Part.DIGIT)

    @cached_property
    def is_hexadecimal(self) -> bool:
        return "X" in self.whole_digits.upper()


def alternatives(text: str) -> list[str]:
    """The models of `a|b`. AUTO stands for any plain number."""
    return ["TM" if each.upper() == "AUTO" else each for each in _ALTERNATIVE.findall(text)]


@lru_cache(maxsize=256)
def read_model(text: str) -> Model:
    elements = list(_elements(text))
    counts = Counter(element.part for element in elements)
    if not counts[Part.DIGIT] and not counts[Part.MINIMAL]:
        raise _bad(text, "it has no place for digits")
    if counts[Part.MINIMAL] and _FIXED_ONLY & counts.keys():
        raise _bad(text, "TM cannot be mixed with places for digits")
    if counts[Part.DIGIT] > _MAX_DIGITS:
        raise _bad(text, "it has too many digits")
    if repeated := [each.text for each in elements if counts[each.part] > 1 and each.part not in _REPEATABLE]:
        raise _bad(text, f"'{repeated[-1]}' may be given only once")
    places = [index for index, element in enumerate(elements) if element.part in _NUMERAL]
    model = Model(elements[: places[0]], elements[places[0] : places[-1] + 1], elements[places[-1] + 1 :])
    if misplaced := [each.text for each in model.numeral if each.part not in _NUMERAL | _REPEATABLE]:
        raise _bad(text, f"'{misplaced[0]}' cannot stand among the digits")
    if counts[Part.EXPONENT] and (model.numeral[-1].part is not Part.EXPONENT or not model.whole_digits):
        raise _bad(text, "the exponent must follow the digits")
    if "X" in model.fraction_digits.upper() or (model.is_hexadecimal and model.whole != model.numeral):
        raise _bad(text, "a hexadecimal number has no fraction or exponent")
    return model


def _elements(text: str) -> Iterator[Element]:
    position, compact, exact, previous = 0, False, False, None
    while position < len(text):
        match = _ELEMENT.match(text, position)
        if match is None:
            raise _bad(text, f"'{text[position:]}' is not a format element")
        position, part, spelling = match.end(), Part[str(match.lastgroup)], match[0]
        if part is Part.MODIFIER:
            compact ^= spelling.upper() == "FM"
            exact ^= spelling.upper() == "FX"
            continue
        if spelling in ".," and previous is not Part.DIGIT:
            part = Part.LITERAL
        yield Element(part, spelling[1:-1].replace('""', '"') if spelling[0] == '"' else spelling, compact, exact)
        previous = part


def _bad(text: str, why: str) -> SqlError:
    return SqlError(f"Bad format '{text}' for a number: {why}", Condition.INVALID_ARGUMENT)
