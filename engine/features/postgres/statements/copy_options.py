"""COPY's options, in the old syntax and the one in parentheses."""

from dataclasses import dataclass

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.features.postgres.statements.names import read_name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class CopyFormat:
    format: str
    delimiter: str
    null: str
    header: bool
    quote: str
    escape: str
    force_quote: frozenset[str]
    """Column names in upper case, or `*`. So are the next two."""
    force_null: frozenset[str]
    force_not_null: frozenset[str]


_TEXTS = ("DELIMITER", "NULL", "QUOTE", "ESCAPE", "ENCODING")
_LISTS = ("FORCE_QUOTE", "FORCE_NULL", "FORCE_NOT_NULL", "FORCE QUOTE", "FORCE NULL", "FORCE NOT NULL")
_TEXT_OPTIONS = frozenset({"FORMAT", "ENCODING", "DELIMITER", "NULL", "HEADER"})
_ALLOWED = {
    "binary": frozenset({"FORMAT", "ENCODING"}),
    "text": _TEXT_OPTIONS,
    "csv": _TEXT_OPTIONS | {"QUOTE", "ESCAPE", *_LISTS},
}


def read_copy_format(reader: Reader, *, inward: bool) -> CopyFormat:
    texts: dict[str, str] = {}
    lists: dict[str, frozenset[str]] = {}

    def option() -> None:
        if word := reader.accept("CSV", "BINARY"):
            texts["FORMAT"] = word.lower()
        elif reader.accept("FORMAT"):
            texts["FORMAT"] = (reader.string() if reader.at_string() else read_name(reader)).lower()
        elif reader.accept("HEADER"):
            texts["HEADER"] = _switch(reader)
        elif word := reader.accept(*_TEXTS):
            reader.accept("AS")
            texts[word] = reader.string()
        elif word := reader.accept(*_LISTS):
            lists[word.replace(" ", "_")] = _names(reader)
        else:
            raise reader.refuse("COPY")

    reader.accept("WITH")
    if reader.at("("):
        reader.parenthesized(option)
    while not reader.done:
        option()
    return _checked(texts, lists, inward)


def _checked(texts: dict[str, str], lists: dict[str, frozenset[str]], inward: bool) -> CopyFormat:
    format_ = texts.get("FORMAT", "text")
    if format_ not in _ALLOWED:
        raise invalid(f"COPY has no format '{format_}'", Condition.INVALID_ARGUMENT)
    one_way = {"FORCE_QUOTE"} if inward else {"FORCE_NULL", "FORCE_NOT_NULL"}
    if misplaced := sorted({*texts, *lists} - (_ALLOWED[format_] - one_way)):
        direction = "FROM" if inward else "TO"
        raise invalid(f"COPY {direction} in {format_} format has no option {misplaced[0]}", Condition.INVALID_ARGUMENT)
    if texts.get("ENCODING", "UTF8").upper() not in ("UTF8", "UTF-8"):
        raise unsupported(f"COPY in the encoding {texts['ENCODING']}")
    is_csv, quote = format_ == "csv", texts.get("QUOTE", '"')
    copy_format = CopyFormat(
        format_,
        texts.get("DELIMITER", "," if is_csv else "\t"),
        texts.get("NULL", "" if is_csv else "\\N"),
        texts.get("HEADER") == "on",
        quote,
        texts.get("ESCAPE", quote),
        *(lists.get(name, frozenset()) for name in _LISTS[:3]),
    )
    if any(
        len(sign.encode()) != 1 or sign in "\r\n"
        for sign in (copy_format.delimiter, copy_format.quote, copy_format.escape)
    ):
        raise invalid("COPY's delimiter, quote and escape must each be one byte", Condition.INVALID_ARGUMENT)
    is_taken = (
        copy_format.delimiter == quote if is_csv else copy_format.delimiter in "\\." or copy_format.delimiter.isalnum()
    )
    if is_taken or copy_format.delimiter in copy_format.null:
        raise invalid(f"COPY's delimiter cannot be '{copy_format.delimiter}' here", Condition.INVALID_ARGUMENT)
    return copy_format


def _switch(reader: Reader) -> str:
    if reader.at("MATCH"):
        raise reader.refuse("COPY ... HEADER")
    if not (reader.at("TRUE", "FALSE", "ON", "OFF") or reader.at_number() or reader.at_string()):
        return "on"
    written = reader.advance().text.lower()
    if written not in ("true", "on", "1", "false", "off", "0"):
        raise invalid("COPY's HEADER must be true or false", Condition.INVALID_ARGUMENT)
    return "on" if written in ("true", "on", "1") else "off"


def _names(reader: Reader) -> frozenset[str]:
    if reader.accept("*"):
        return frozenset("*")
    names = reader.parenthesized(reader.identifier) if reader.at("(") else reader.listed(reader.identifier)
    return frozenset(name.text.upper() for name in names)


def marked(chosen: frozenset[str], names: list[str]) -> list[bool]:
    """Whether each column is among those that a FORCE option names."""
    if unknown := sorted(chosen - {"*", *map(str.upper, names)}):
        raise invalid(f"The column {unknown[0]} is not among those that COPY copies", Condition.UNDEFINED_COLUMN)
    return ["*" in chosen or name.upper() in chosen for name in names]
