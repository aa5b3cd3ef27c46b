"""Whether a cell that the server sent is the one that a case expects."""

import json
import math
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from psycopg.postgres import types


class Cell(NamedTuple):
    text: str | None
    oid: int

    @property
    def type_name(self):
        return types[self.oid].name

    def __str__(self):
        if self.text is None:
            return "NULL"
        if self.type_name == "bool":
            return {"t": "true", "f": "false"}[self.text]
        return {"NULL": "'NULL'", "": "(empty)"}.get(self.text, self.text.replace("\n", "\\n"))

    def matches(self, expected):
        if expected in ("*", str(self)):
            return True
        try:
            return self.text is not None and self._equals_by_value(expected)
        except (InvalidOperation, ValueError):
            return False

    def _equals_by_value(self, expected):
        if expected.startswith("~"):
            return math.isclose(float(expected[1:]), float(self.text), rel_tol=1e-6)
        if self.type_name.startswith("float"):
            return math.isclose(float(expected), float(self.text), rel_tol=1e-9)
        if self.type_name.startswith(("int", "numeric")):
            return Decimal(expected) == Decimal(self.text)
        is_document = self.type_name.startswith("json") or expected.startswith(("[", "{"))
        return is_document and _document(expected) == _document(self.text)


def split_cells(line):
    return [cell.strip() for cell in line.split(" | ")]


def rows_match(expected_lines, rows):
    expected = [split_cells(line) for line in expected_lines]
    return [len(row) for row in expected] == [len(row) for row in rows] and all(
        cell.matches(wanted)
        for wanted_row, row in zip(expected, rows, strict=True)
        for wanted, cell in zip(wanted_row, row, strict=True)
    )


def _document(text):
    def number(digits):
        return (Decimal(digits),)  # in a tuple, so that 1 equals 1.0 and not true

    return json.loads(text, parse_int=number, parse_float=number)
