"""Reads SQL scripts, and splits them into statements that carry their file and line."""

import codecs
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from snowpond.errors import Error
from snowpond.snowsql import SnowSql

_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class ScriptStatement(NamedTuple):
    text: str
    place: str
    """`file:line`."""


def read_scripts(paths: Iterable[Path], variables: Mapping[str, str] | None = None) -> list[ScriptStatement]:
    """All are read before any runs, so that a bad file does not stop a pipeline half built."""
    return _statements(_contents(paths), variables or {})


def read_arguments(files: Iterable[str], variables: Mapping[str, str]) -> list[ScriptStatement]:
    """As `read_scripts`, but `-` is standard input."""
    contents: list[tuple[str, bytes]] = []
    for file in files:
        contents += [("<stdin>", sys.stdin.buffer.read())] if file == "-" else _contents([Path(file)])
    return _statements(contents, variables)


def _contents(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    try:
        return [(str(file), file.read_bytes()) for path in paths for file in _files_in(path)]
    except OSError as error:
        raise Error(error.strerror or str(error), place=str(error.filename)) from error


def _statements(contents: Iterable[tuple[str, bytes]], variables: Mapping[str, str]) -> list[ScriptStatement]:
    snowsql = SnowSql(variables, lambda path: _text(str(path), path.read_bytes(), variables))
    return [
        ScriptStatement(text, place)
        for name, content in contents
        for text, place in snowsql.statements(name, _text(name, content, variables))
    ]


def _text(name: str, content: bytes, variables: Mapping[str, str]) -> str:
    text = _decoded(name, content).replace("\r\n", "\n").replace("\r", "\n")
    if not variables:
        return text
    from snowpond.templates import render

    return render(name, text, variables)


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(filter(_is_script, path.iterdir()), key=_name_order):
        return files
    deeper = min(filter(_is_script, path.rglob("*")), default=None)
    hint = f"Its scripts lie deeper, as in {deeper.parent}. Name each folder, in order." if deeper else None
    raise Error("The folder holds no .sql file", hint=hint, place=str(path))


def _is_script(path: Path) -> bool:
    return path.suffix.lower() == ".sql" and path.is_file()


def _name_order(path: Path) -> tuple[list[str | int], str]:
    """Numbers count by their value, and a version comes before those that extend it: V1__, V1.2__, V1.10__."""
    parts = re.split(r"([0-9]+)", path.stem)
    texts = ["~" if part == "." else part for part in parts]  # "~" sorts after letters and "_"
    return [int(part) if index % 2 else part for index, part in enumerate(texts)], path.name


def _decoded(name: str, content: bytes) -> str:
    encoding = _encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        message = f"The file is not valid {encoding.removesuffix('-sig').upper()}"
        raise Error(message, hint="Save it as UTF-8.", place=f"{name}:{line}") from error
    if "\0" in text:  # libpq would cut the statement short there
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Error("The file holds a NUL character", hint="Save it as UTF-8.", place=f"{name}:{line}")
    return text


def _encoding_of(content: bytes) -> str:
    return next((encoding for mark, encoding in _MARKED_ENCODINGS.items() if content.startswith(mark)), "utf-8-sig")
