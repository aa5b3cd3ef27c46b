"""The session in which the viewer runs its queries."""

from typing import Any, TypeAlias

from snowpond.engine.base.types import TEXT, Value
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.identity import SERVER, Namespace
from snowpond.engine.runtime.bootstrap import DATABASE
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session

Record: TypeAlias = dict[str, Any]


class ViewerSession(Session):
    """Its statements stay out of the history, so that watching a pipeline leaves no trace in it."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine, SERVER, Namespace(DATABASE), warehouse=None)

    def query(self, text: str, *arguments: str) -> list[Record]:
        """The rows, by their columns' names in lower case. Each argument fills a `?`."""
        result = self.execute_unrecorded(text, Binds([Value(argument, TEXT) for argument in arguments]))
        names = [column.name.lower() for column in result.columns]
        return [dict(zip(names, row, strict=True)) for row in result.rows()]
