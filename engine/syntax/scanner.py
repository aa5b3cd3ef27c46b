"""Finds where strings, comments and words begin and end. It never fails: what is left open runs to the end."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

_URL_STOPS = {"file": ";", **dict.fromkeys(("s3", "s3gov", "s3china", "gcs", "azure"), ";)")}


class Lexeme(Enum):
    WORD = auto()
    SYMBOL = auto()
    STRING = auto()
    QUOTED_NAME = auto()
    DOLLAR_STRING = auto()
    LOCATION = auto()
    """An unquoted `@stage/path` or URL, in which `//` and `/*` start no comment."""


class Span(NamedTuple):
    lexeme: Lexeme
    start: int
    end: int


def scan(text: str) -> Iterator[Span]:
    """The spans of `text`, without blanks and comments."""
    start, size = 0, len(text)
    while start < size:
        char = text[start]
        lexeme: Lexeme | None = None
        if char.isspace():
            end = start + 1
        elif char.isalnum() or char == "_":
            lexeme, end = Lexeme.WORD, _word_end(text, start)
            if text.startswith("://", end) and (stops := _URL_STOPS.get(text[start:end].lower())):
                lexeme, end = Lexeme.LOCATION, _location_end(text, end, stops)
        elif char == "'":
            lexeme, end = Lexeme.STRING, _string_end(text, start)
        elif char == '"':
            lexeme, end = Lexeme.QUOTED_NAME, _after(text, '"', start + 1)
        elif char in "-/" and text.startswith(("--", "//"), start):
            end = _after(text, "\n", start)
        elif char == "/" and text.startswith("/*", start):
            end = _after(text, "*/", start + 2)
            if not text.endswith("*/", start + 2, end):
                lexeme = Lexeme.SYMBOL  # left for the tokenizer to complain of
        elif char == "$" and (tag := dollar_tag(text, start)):
            lexeme, end = Lexeme.DOLLAR_STRING, _after(text, tag, start + len(tag))
        elif char == "@" and start + 1 < size and (text[start + 1].isalpha() or text[start + 1] in '_"~%'):
            lexeme, end = Lexeme.LOCATION, _location_end(text, start, stops=";,()")
        else:
            lexeme, end = Lexeme.SYMBOL, start + 1
        if lexeme:
            yield Span(lexeme, start, end)
        start = end


def dollar_tag(text: str, start: int) -> str | None:
    """The `$$` or `$tag$` that opens a string at `start`. `$a$b` is a variable unless the tag comes again."""
    end = start + 1
    while end < len(text) and (text[end].isalnum() or text[end] == "_"):
        end += 1
    tag = text[start : end + 1]
    if tag == "$$" or (text.startswith("$", end) and not tag[1].isdigit() and text.find(tag, end + 1) >= 0):
        return tag
    return None


def _after(text: str, closer: str, start: int) -> int:
    found = text.find(closer, start)
    return len(text) if found < 0 else found + len(closer)


def _word_end(text: str, end: int) -> int:
    size = len(text)
    while end < size and (text[end].isalnum() or text[end] in "_$"):
        end += 1
    return end


def _string_end(text: str, start: int) -> int:
    end = start + 1
    while (quote := text.find("'", end)) >= 0:
        escapes = quote
        while escapes > end and text[escapes - 1] == "\\":
            escapes -= 1
        if (quote - escapes) % 2:
            end = quote + 1
        elif text.startswith("''", quote):
            end = quote + 2
        else:
            return quote + 1
    return len(text)


def _location_end(text: str, end: int, stops: str) -> int:
    while end < len(text) and not text[end].isspace() and text[end] not in stops:
        end = _after(text, '"', end + 1) if text[end] == '"' else end + 1
    return end
