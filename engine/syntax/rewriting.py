"""Runs the passes of `passes.py` over a statement's tokens.

All passes share one walk, since a statement can have a million tokens. Each pass names the words that it looks at. At
such a word it is given a `Place`, and may answer with the tokens to put there. The first pass that answers wins, and
every pass sees the tokens as they were written, never another's output.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.syntax.nesting import CLOSERS, DEEPEST_NESTING, OPENERS, too_deep
from snowpond.engine.syntax.tokens import word_of

AFTER_SELECT_LIST = frozenset(
    {"FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "MINUS"}
)
_CLAUSES = AFTER_SELECT_LIST | {"CONNECT BY"}
_OPENERS, _CLOSERS = OPENERS | {TokenType.CASE}, CLOSERS | {TokenType.END}


@dataclass
class Bracket:
    """A bracket or CASE that is open, or the statement as a whole."""

    callee: str = ""
    """The word before it: `TRIM` in `TRIM(x)`."""
    clause: str = ""
    """The latest clause that began directly in it, such as `WHERE`."""


@dataclass
class Place:
    """One token of a statement, and what surrounds it. A closing bracket is still inside what it closes."""

    tokens: Sequence[Token]
    text: str
    index: int = 0
    brackets: list[Bracket] = field(default_factory=lambda: [Bracket()])
    question_marks: int = 0
    """How many have been numbered so far."""

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    @property
    def bracket(self) -> Bracket:
        return self.brackets[-1]

    def words(self, offset: int, count: int = 1) -> str:
        """The words from `offset` tokens away, joined by blanks. A literal or quoted name is an empty word."""
        first = self.index + offset
        return " ".join(map(word_of, self.tokens[max(first, 0) : max(first + count, 0)]))

    def kind(self, offset: int) -> TokenType | None:
        return self.tokens[self.index + offset].token_type if self.index + offset < len(self.tokens) else None

    def new(self, kind: TokenType, text: str, *marks: str) -> Token:
        """A token at this place in the text. sqlglot hands its `marks` on to the tree, as comments."""
        token = self.token
        return Token(kind, text, token.line, token.col, token.start, token.end, list(marks))


class Replacement(NamedTuple):
    tokens: Sequence[Token]
    replaces: int = 1
    """How many of the written tokens they stand for, from this one on."""


class Pass(NamedTuple):
    rewrite: Callable[[Place], Replacement | None]
    looks_at: Iterable[str | TokenType]
    """Words and symbols. A literal has none, so it goes by its type."""
    snowflake_only: bool = False
    """It is not run on the queries of `pg_catalog`, which are in PostgreSQL's grammar."""


class Rewriter:
    def __init__(self, passes: Iterable[Pass]) -> None:
        self._passes: defaultdict[str | TokenType, list[Pass]] = defaultdict(list)
        for each in passes:
            for key in each.looks_at:
                self._passes[key].append(each)

    def rewrite(self, tokens: Sequence[Token], text: str) -> Iterator[Token]:
        place = Place(tokens, text)
        while place.index < len(tokens):
            token, replacement = place.token, None
            word, kind = word_of(token), token.token_type
            for each in self._passes.get(word or kind, ()):
                if replacement := each.rewrite(place):
                    break
            yield from replacement.tokens if replacement else (token,)
            if kind in _OPENERS:
                place.brackets.append(Bracket(place.words(-1)))
                if len(place.brackets) > DEEPEST_NESTING + 1:
                    raise too_deep(f"{DEEPEST_NESTING} levels", token, text)
            elif kind in _CLOSERS and len(place.brackets) > 1:
                place.brackets.pop()
            elif word in _CLAUSES and place.words(-1, 2) != "DISTINCT FROM":
                place.bracket.clause = word
            place.index += replacement.replaces if replacement else 1
