"""Cuts a script into statements, keeping an unquoted Scripting block whole."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.syntax.scanner import Lexeme, scan

AFTER_TRANSACTION_BEGIN = frozenset({"", ";", "TRANSACTION", "WORK", "NAME", "ISOLATION", "READ", "DEFERRABLE", "NOT"})
_BEFORE_STATEMENT = frozenset({"", ";", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"})
_OTHER_ENDS = frozenset({"IF", "FOR", "WHILE", "LOOP", "REPEAT"})
CONTROL_FLOW = _OTHER_ENDS | {"CASE"}
"""The first words of Scripting's branches and loops."""
_HAVE_BODIES = frozenset({"TASK", "PROCEDURE", "FUNCTION"})
_MOST_BIND_DIGITS = 5


class Piece(NamedTuple):
    text: str
    line: int


def split(script: str) -> Iterator[Piece]:
    """The statements of `script`, without their semicolons or the comments around them."""
    spans = list(scan(script))
    words = [script[start:end].upper() if kind in (Lexeme.WORD, Lexeme.SYMBOL) else "'" for kind, start, end in spans]
    first, line, counted = 0, 1, 0
    while first < len(words):
        last = statement_end(words, first)
        if last > first:
            start, end = spans[first].start, spans[last - 1].end
            line, counted = line + script.count("\n", counted, start), start
            yield Piece(script[start:end], line)
        first = last + 1


def only_statement(script: str) -> str:
    """`script` without the semicolon of its one statement. Lines keep their numbers."""
    if first_word(script) in CONTROL_FLOW:
        return script
    pieces = list(split(script))
    if len(pieces) != 1:
        raise wrong_count(len(pieces), 1)
    return script[: next(scan(script)).start] + pieces[0].text


def wrong_count(actual: int, desired: int) -> SqlError:
    message = f"Actual statement count {actual} did not match the desired statement count {desired}."
    return invalid(message, Condition.STATEMENT_COUNT)


def count_binds(statement: str) -> int:
    """How many positions it binds, by `?` or by `:1`."""
    words = [statement[start:end] for _, start, end in scan(statement)]
    numbers = [
        int(after)
        for word, after in pairwise(words)
        if word == ":" and after.isascii() and after.isdecimal() and len(after) <= _MOST_BIND_DIGITS
    ]
    return max([words.count("?"), *numbers])


def first_word(statement: str) -> str:
    return first_words(statement, 1)


def first_words(statement: str, count: int) -> str:
    return " ".join(statement[start:end].upper() for _, start, end in islice(scan(statement), count))


def statement_end(words: Sequence[str], first: int) -> int:
    """The index of the semicolon that ends the statement starting at `first`. A literal's word is `'`."""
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
        starts_body = (has_body and before == "AS") or (before == "ACTION" and words[index - 2] == "MODIFY")
        starts_statement = before in _BEFORE_STATEMENT and innermost != "expression"
        if before in (".", ":"):
            continue
        if word == "CASE" and (before != "END" or after != ";"):
            nesting.append("block" if starts_statement and nesting else "expression")
        elif word == "END" and nesting and before != "AS" and after != "(":
            if innermost == "expression" or (before in (";", "BEGIN") and after not in _OTHER_ENDS):
                nesting.pop()
        elif word == "DECLARE" and (starts_statement or starts_body):
            if nesting or starts_body or declares_block(words, index):
                nesting.append("declarations")
        elif begins_block(words, index):
            if innermost == "declarations" and not starts_body:
                nesting[-1] = "block"
            elif starts_statement or starts_body:
                nesting.append("block")
    return len(words)


def begins_block(words: Sequence[str], index: int) -> bool:
    """Tells a block's BEGIN from a transaction's, also where the block starts with `name := ...`."""
    word, after, next_after = (*words[index : index + 3], "", "", "")[:3]
    return word == "BEGIN" and (after not in AFTER_TRANSACTION_BEGIN or (after != ";" and next_after in (":", ":=")))


def declares_block(words: Sequence[str], index: int) -> bool:
    """Tells a block's DECLARE from that of PostgreSQL's cursors, which no block's BEGIN follows."""
    return words[index] == "DECLARE" and any(begins_block(words, at) for at in range(index, len(words)))
