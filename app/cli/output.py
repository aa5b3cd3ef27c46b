"""Prints a result. Values are the text that the server sent, so no digit or offset is lost on the way."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from io import TextIOWrapper
from typing import Any, TypeAlias

import psycopg
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from snowpond.engine.base.logs import visible

Cursor: TypeAlias = psycopg.Cursor[Any]

_NUMBERS = frozenset(psycopg.postgres.types[name].oid for name in ("int2", "int4", "int8", "numeric", "float8"))
_BOOLEAN = psycopg.postgres.types["bool"].oid
_JSON = psycopg.postgres.types["json"].oid
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(127, 160), 0x2028, 0x2029)}
"""Control characters and line breaks that JSON allows bare."""


def set_encoding() -> None:
    """A file or a pipe gets UTF-8 whatever the locale. A terminal gets an escape for a character that it lacks."""
    assert isinstance(sys.stdout, TextIOWrapper)
    sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def print_table(cursor: Cursor) -> None:
    if cursor.description is None:
        print(cursor.statusmessage, flush=True)
        return
    names = [visible(column.name) for column in cursor.description]
    numeric = [column.type_code in _NUMBERS for column in cursor.description]
    rows = [[cell and visible(cell) for cell in row] for row in _text_rows(cursor)]
    (_draw_table if sys.stdout.isatty() else _write_table)(names, numeric, rows)
    print(f"({len(rows)} row{'' if len(rows) == 1 else 's'})\n", flush=True)


def print_csv(cursor: Cursor) -> None:
    if cursor.description is not None:
        print(",".join(_csv_field(column.name) for column in cursor.description))
        for row in _text_rows(cursor):
            print(",".join(map(_csv_field, row)))
        sys.stdout.flush()


def print_json(cursor: Cursor) -> None:
    """One line for each result: an array of objects."""
    if cursor.description is None:
        return
    keys = [json.dumps(name, ensure_ascii=False) for name in _distinct([column.name for column in cursor.description])]
    types = [column.type_code for column in cursor.description]
    objects = (
        ", ".join(f"{key}: {_json_value(cell, type_)}" for key, cell, type_ in zip(keys, row, types, strict=True))
        for row in _text_rows(cursor)
    )
    print("[" + ", ".join(f"{{{members}}}" for members in objects).translate(_JSON_ESCAPES) + "]", flush=True)


PRINTERS: Mapping[str, Callable[[Cursor], None]] = {"table": print_table, "csv": print_csv, "json": print_json}


def _text_rows(cursor: Cursor) -> Iterator[list[str | None]]:
    result = cursor.pgresult
    assert result is not None

    def cell(row: int, column: int) -> str | None:
        if (value := result.get_value(row, column)) is None:
            return None
        return ("true" if value == b"t" else "false") if result.ftype(column) == _BOOLEAN else value.decode()

    return ([cell(row, column) for column in range(result.nfields)] for row in range(result.ntuples))


def _draw_table(names: list[str], numeric: list[bool], rows: list[list[str | None]]) -> None:
    table = Table(box=box.ROUNDED, border_style="dim")
    for name, is_number in zip(names, numeric, strict=True):
        table.add_column(Text(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("NULL", "dim") if cell is None else Text(cell) for cell in row))
    console = Console()
    if console.width < 12 * len(names):  # folded that narrow, it could not be read
        _write_table(names, numeric, rows)
    else:
        console.print(table)


def _write_table(names: list[str], numeric: list[bool], rows: list[list[str | None]]) -> None:
    """Plain, never folded, and a line to a row."""
    header = [name.replace("\n", "\\n") for name in names]
    cells = [header, *(["NULL" if cell is None else cell.replace("\n", "\\n") for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True))
        print(" | ".join(padded).rstrip())


def _csv_field(text: str | None) -> str:
    """As PostgreSQL writes it: NULL is nothing, and an empty string is `""`. The `csv` module writes the two alike."""
    if text is None:
        return ""
    return '"' + text.replace('"', '""') + '"' if not text or any(char in text for char in ',"\r\n') else text


def _json_value(text: str | None, type_: int) -> str:
    if text is None:
        return "null"
    if type_ == _JSON:
        return text.replace("\n", " ")
    is_bare = type_ == _BOOLEAN or (type_ in _NUMBERS and text[-1].isdigit())  # JSON has no NaN or Infinity
    return text if is_bare else json.dumps(text, ensure_ascii=False)


def _distinct(names: list[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}:{seen[name]}"
