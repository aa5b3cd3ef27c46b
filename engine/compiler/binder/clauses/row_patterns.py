"""The PATTERN of MATCH_RECOGNIZE: compiled to a small program, and run over a partition's rows by backtracking."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal, NamedTuple, TypeAlias

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.syntax.names import Ident

_LEXEME = r'"[^"]+"|\{-|-\}|\w+|\S'
_QUANTIFIERS = {"+": (1, None), "*": (0, None), "?": (0, 1)}
_LONGEST_PROGRAM = 100_000


class Step(NamedTuple):
    """`row` takes a row that has the symbol. `fork` goes on at one of its offsets, trying them in order."""

    kind: Literal["row", "fork", "^", "$"]
    symbol: str = ""
    excluded: bool = False
    offsets: tuple[int, ...] = (1,)


Program: TypeAlias = list[Step]


class MatchedRow(NamedTuple):
    """A row of an empty match has no symbol, and a row outside all matches has no number either."""

    position: int
    number: int | None = None
    sequence: int | None = None
    symbol: str | None = None
    excluded: bool = False
    is_last: bool = False


@dataclass(frozen=True)
class Skip:
    """AFTER MATCH SKIP."""

    to: str = "PAST"
    symbol: str = ""

    def after(self, start: int, taken: Sequence[Step]) -> int:
        if not taken or self.to == "NEXT":
            return start + 1
        if self.to == "PAST":
            return start + len(taken)
        places = [place for place, step in enumerate(taken) if step.symbol == self.symbol]
        if not places or not (place := places[0 if self.to == "FIRST" else -1]):
            why = "it is the first row of the match" if places else "no row of the match has that symbol"
            raise SqlError(f"AFTER MATCH SKIP cannot go to {self.symbol}: {why}", Condition.DATA_EXCEPTION)
        return start + place


def compiled(pattern: str) -> Program:
    parser = _Parser(re.findall(_LEXEME, pattern)[::-1])
    program = parser.alternatives()
    parser.expect("")
    return program


def matched_rows(program: Program, skip: Skip, rows: Sequence[Sequence[str]]) -> Iterator[MatchedRow]:
    """`rows` has the symbols whose conditions each row meets."""
    start = number = covered = 0
    tried: set[tuple[int, int]] = set()
    while start < len(rows):
        taken = _match(program, rows, start, tried)
        if taken is None:
            if start >= covered:
                yield MatchedRow(start)
            start += 1
            continue
        number, covered = number + 1, max(covered, start + len(taken))
        tried.clear()
        for place, step in enumerate(taken):
            yield MatchedRow(start + place, number, place + 1, step.symbol, step.excluded, place == len(taken) - 1)
        if not taken:
            yield MatchedRow(start, number, is_last=True)
        start = skip.after(start, taken)


def _match(program: Program, rows: Sequence[Sequence[str]], start: int, tried: set[tuple[int, int]]) -> Program | None:
    """The step that took each row of the preferred match. No state is tried twice, which keeps the search linear."""
    taken: Program = []
    pending = [(0, start)]
    while pending:
        at, position = state = pending.pop()
        del taken[position - start :]
        if at == len(program):
            return taken
        if state in tried:
            continue
        tried.add(state)
        step = program[at]
        if step.kind == "row" and position < len(rows) and step.symbol in rows[position]:
            taken.append(step)
            pending.append((at + 1, position + 1))
        elif step.kind == "fork" or (step.kind, position) in (("^", 0), ("$", len(rows))):
            pending += [(at + offset, position) for offset in reversed(step.offsets)]
    return None


@dataclass
class _Parser:
    lexemes: list[str] = field(default_factory=list)
    """The next one is last."""

    def alternatives(self) -> Program:
        choices = [self._terms()]
        while self._accept("|"):
            choices.append(self._terms())
        if len(choices) > 1 and any(len(terms) > 1 for terms in choices):
            # Snowflake's reference gives `|` the higher precedence, and the standard the lower.
            raise unsupported("A sequence beside | in a PATTERN", "Use parentheses to say what the alternatives are.")
        return _either([[step for term in terms for step in term] for terms in choices])

    def expect(self, lexeme: str) -> None:
        if not self._accept(lexeme):
            raise self._unexpected()

    def _terms(self) -> list[Program]:
        terms = [self._quantified(self._primary())]
        while self._next not in ("", "|", ")", "-}", ","):
            terms.append(self._quantified(self._primary()))
        return terms

    def _primary(self) -> Program:
        if self._accept("^"):
            return [Step("^")]
        if self._accept("$"):
            return [Step("$")]
        if self._accept("("):
            return self._closed_by(")")
        if self._accept("{-"):
            return [step._replace(excluded=True) for step in self._closed_by("-}")]
        if not (self._next.isidentifier() or self._next.startswith('"')):
            raise self._unexpected()
        word = self.lexemes.pop()
        if word.upper() != "PERMUTE" or not self._accept("("):
            return [Step("row", Ident.written(word.strip('"'), quoted=word.startswith('"')).text)]
        parts = [self.alternatives()]
        while self._accept(","):
            parts.append(self.alternatives())
            _check_size(len(parts) ** len(parts))
        self.expect(")")
        return _either([[step for part in order for step in part] for order in permutations(parts)])

    def _closed_by(self, closer: str) -> Program:
        program = self.alternatives()
        self.expect(closer)
        return program

    def _quantified(self, body: Program) -> Program:
        if self._next in _QUANTIFIERS:
            least, most = _QUANTIFIERS[self.lexemes.pop()]
        elif self._accept("{"):
            first = self._count()
            least, most = first or 0, self._count() if self._accept(",") else first
            self.expect("}")
        else:
            return body
        if most is not None and most < least:
            raise invalid(f"Invalid quantifier {{{least},{most}}} in PATTERN", Condition.SYNTAX)
        _check_size(len(body) * (most or least))
        order, program = -1 if self._accept("?") else 1, body * least
        if most is None:
            return [*program, _fork(*(1, len(body) + 2)[::order]), *body, _fork(-len(body) - 1)]
        for left in range(most - least, 0, -1):
            program += [_fork(*(1, left * (len(body) + 1))[::order]), *body]
        return program

    def _count(self) -> int | None:
        return int(self.lexemes.pop()) if self._next.isdecimal() else None

    @property
    def _next(self) -> str:
        return self.lexemes[-1] if self.lexemes else ""

    def _accept(self, lexeme: str) -> bool:
        found = self._next == lexeme
        if found and self.lexemes:
            self.lexemes.pop()
        return found

    def _unexpected(self) -> SqlError:
        return invalid(f"Syntax error: unexpected '{self._next or ')'}' in PATTERN", Condition.SYNTAX)


def _fork(*offsets: int) -> Step:
    return Step("fork", offsets=offsets)


def _either(choices: Sequence[Program]) -> Program:
    *earlier, program = choices
    for choice in reversed(earlier):
        program = [_fork(1, len(choice) + 2), *choice, _fork(len(program) + 1), *program]
    return program


def _check_size(steps: int) -> None:
    if steps > _LONGEST_PROGRAM:
        raise SqlError("The PATTERN has too many repetitions or permutations", Condition.TOO_COMPLEX)
