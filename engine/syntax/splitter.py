"""Cuts a script into statements, keeping an unquoted Scripting block whole."""

from collections.abc import Iterator
from typing import NamedTuple

from snowpond.engine.syntax.scanner import Lexeme, scan

AFTER_TRANSACTION_BEGIN = frozenset({"", ";", "TRANSACTION", "WORK", "NAME", "ISOLATION", "READ", "DEFERRABLE", "NOT"})
_BEFORE_STATEMENT = frozenset({"", ";", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"})
_OTHER_ENDS = frozenset({"IF", "FOR", "WHILE", "LOOP", "REPEAT"})
_HAVE_BODIES = frozenset({"TASK", "PROCEDURE", "FUNCTION"})


class Piece(NamedTuple):
    text: str
    line: int


def split(script: str) -> Iterator[Piece]:
    """The statements of `script`, without their semicolons or the comments around them."""
    spans = list(scan(script))
    words = [script[start:end].upper() if kind in (Lexeme.WORD, Lexeme.SYMBOL) else "'" for kind, start, end in spans]
    first, line, counted = 0, 1, 0
    while first < len(words):
        last = _statement_end(words, first)
        if last > first:
            start = spans[first].start
            line, counted = line + script.count("\n", counted, start), start
            yield Piece(script[start : spans[last - 1].end], line)
        first = last + 1


def _statement_end(words: list[str], first: int) -> int:
    """The index of the semicolon that ends the statement starting at `first`."""
    nesting: list[str] = []
    has_body = False
    for index in range(first, len(words)):
        word = words[index]
        if word == ";" and (not nesting or nesting[0] == "expression"):
            return index
        has_body = has_body or word in _HAVE_BODIES
        if word not in ("BEGIN", "DECLARE", "CASE", "END"):
            continue
        before = words[index - 1] if index > first else ""
        after = words[index + 1] if index + 1 < len(words) else ""
        innermost = nesting[-1] if nesting else None
        starts_body = has_body and before == "AS"
        starts_statement = before in _BEFORE_STATEMENT and innermost != "expression"
        if before in (".", ":"):
            continue
        if word == "CASE" and (before != "END" or after != ";"):
            nesting.append("block" if starts_statement and nesting else "expression")
        elif word == "END" and nesting and before != "AS" and after != "(":
            if innermost == "expression" or after not in _OTHER_ENDS:
                nesting.pop()
        elif word == "DECLARE" and (starts_statement or starts_body):
            if nesting or starts_body or _declares_block(words, index):
                nesting.append("declarations")
        elif word == "BEGIN" and after not in AFTER_TRANSACTION_BEGIN:
            if innermost == "declarations" and not starts_body:
                nesting[-1] = "block"
            elif starts_statement or starts_body:
                nesting.append("block")
    return len(words)


def _declares_block(words: list[str], index: int) -> bool:
    """Tells a block's DECLARE from that of PostgreSQL's cursors, which no block's BEGIN follows."""
    return any(
        words[at] == "BEGIN" and words[at + 1] not in AFTER_TRANSACTION_BEGIN for at in range(index, len(words) - 1)
    )
