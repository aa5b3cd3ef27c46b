"""Reads the SQL statements and expressions that a block holds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, Position, SqlError
from snowpond.engine.base.leniency import LenientUse
from snowpond.engine.base.types import Value
from snowpond.engine.features.scripting.blocks.nodes import Expression, Formula, Sql
from snowpond.engine.features.scripting.blocks.symbols import Symbols
from snowpond.engine.runtime.dispatch import read_statement
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.splitter import statement_end


class EmbeddedSql:
    def __init__(self, reader: Reader, symbols: Symbols) -> None:
        self._reader = reader
        self._symbols = symbols
        self.words = [word or "'" for word in reader.words]

    def expression(self, *until: str) -> Expression:
        reader = self._reader
        if reader.at("( CALL") and reader.peek(3) in ("(", "."):
            return self.enclosed()
        if reader.at("CALL") and reader.peek(2) in ("(", ".") and reader.peek(1).isidentifier():
            return self.statement()
        return Formula(reader.position, reader.expression(";", "END", *until))

    def condition(self, *until: str) -> Expression:
        if not self._reader.at("("):
            raise self._reader.unexpected("a condition in parentheses")
        return self.expression(*until)

    def enclosed(self) -> Sql:
        """`[ASYNC] (statement)`."""
        reader = self._reader
        position, is_async = reader.position, bool(reader.accept("ASYNC"))
        reader.expect("(")
        sql = self._sql(reader.skip(";"))
        reader.expect(")")
        return replace(sql, position=position, is_async=is_async)

    def statement(self) -> Sql:
        """All up to the statement's semicolon."""
        reader = self._reader
        part = slice(reader.index, statement_end(self.words, reader.index))
        if part.start == part.stop:
            raise reader.unexpected("a statement")
        return self._sql(part)

    def _sql(self, part: slice) -> Sql:
        reader = self._reader
        reader.index = part.start
        position, text = reader.position, reader.text_of(part)
        into: list[str] = []
        self._skip_to_last_link(part)
        if reader.at("( SELECT", "( WITH"):
            reader.advance()
        if reader.at("SELECT", "WITH", "CALL"):
            reader.skip("INTO", "INSERT INTO", "MERGE INTO", ";")
            first = reader.index
            if reader.accept("INTO"):
                into = reader.listed(self._symbols.read_variable)
                clause = reader.text_of(slice(first, reader.index))
                start = reader.tokens[first].start - reader.tokens[part.start].start
                blanks = "".join(char if char == "\n" else " " for char in clause)
                text = text[:start] + blanks + text[start + len(clause) :]
        reader.index = part.stop
        reader.note(*_check_syntax(text, position, reader.environment.dialect))
        return Sql(position, text, into)

    def _skip_to_last_link(self, part: slice) -> None:
        """The result of a `->>` chain is that of its last statement, so that is where an INTO stands."""
        reader = self._reader
        if reader.at("SHOW", "DESC", "DESCRIBE", "LIST", "LS", "INSERT", "UPDATE", "DELETE", "MERGE", "COPY"):
            pipes = (index for index in range(part.start, part.stop) if reader.words[index] == "->>")
            reader.index = max(pipes, default=part.start - 1) + 1


class NotKnownYet(Exception):
    pass


@dataclass(frozen=True)
class BeforeRunning:
    """A `syntax.reader.Environment` in which nothing has a value."""

    dialect: Dialect = Dialect.SNOWFLAKE

    def variable(self, name: str) -> Value:
        raise NotKnownYet

    def bound(self, key: str | int) -> Value:
        raise NotKnownYet


def _check_syntax(text: str, start: Position, dialect: Dialect) -> Sequence[LenientUse]:
    """Gives what Snowflake would refuse. Any other fault, and a refusal too, waits until the statement is reached."""
    try:
        with suppress(NotKnownYet):
            return read_statement(Reader(text, BeforeRunning(dialect))).lenient_uses
    except SqlError as error:
        if error.is_a(Condition.SYNTAX):
            line, column = error.position or (1, 0)
            error.position = Position(start.line + line - 1, column + (start.column if line == 1 else 0))
            raise
    return ()
