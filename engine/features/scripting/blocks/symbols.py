"""What each name in a block is, so that a wrong one is refused before anything runs."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.features.scripting.blocks.nodes import DeclaredException
from snowpond.engine.syntax.names import spelled
from snowpond.engine.syntax.reader import Reader


class Symbol(StrEnum):
    VARIABLE = "variable"
    RECORD = "row"
    CURSOR = "cursor"
    RESULT_SET = "RESULTSET"
    PROCEDURE = "procedure"
    EXCEPTION = "exception"


class Symbols:
    def __init__(self, reader: Reader, arguments: Iterable[str]) -> None:
        self._reader = reader
        self._names: ChainMap[str, Symbol | DeclaredException] = ChainMap(dict.fromkeys(arguments, Symbol.VARIABLE))

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._names = self._names.new_child()
        yield
        self._names = self._names.parents

    def declare(self, name: str, meaning: Symbol | DeclaredException) -> None:
        if name in self._names.maps[0]:
            error = invalid(f"Variable with name '{name}' declared twice.", Condition.DUPLICATE_OBJECT)
            raise error.at(self._reader.position)
        self._names[name] = meaning

    def kind(self, name: str) -> Symbol | None:
        meaning = self._names.get(name)
        return Symbol.EXCEPTION if isinstance(meaning, DeclaredException) else meaning

    def read(self, *kinds: Symbol) -> str:
        """Read a name that must be one of `kinds`."""
        position = self._reader.position
        self._reader.accept(":")
        name = self._reader.identifier().text
        if (kind := self.kind(name)) in kinds:
            return name
        wanted = " or ".join(kinds)
        if kind:
            raise invalid(f"Expected a {wanted}, but got the {kind} {spelled(name)}", Condition.TYPE_MISMATCH).at(
                position
            )
        message = f"Invalid identifier '{spelled(name)}': no such {wanted} is declared"
        raise SqlError(message, Condition.UNDEFINED_COLUMN, hint=did_you_mean(name, self._names)).at(position)

    def read_variable(self) -> str:
        return self.read(Symbol.VARIABLE)

    def read_exception(self) -> DeclaredException:
        exception = self._names[self.read(Symbol.EXCEPTION)]
        assert isinstance(exception, DeclaredException)
        return exception
