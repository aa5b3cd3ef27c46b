"""Runs the statements of `snowpond run`, and prints their results, notices and errors."""

from collections.abc import Callable, Iterable
from typing import Any

import click
import psycopg

from snowpond.cli.progress import Progress
from snowpond.client import Client
from snowpond.engine.base.logs import visible
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.tokens import tokenize, word_of
from snowpond.errors import Error
from snowpond.scripts import ScriptStatement

_MISSING_OBJECT = frozenset({"3D000", "3F000", "42704", "42883", "42P01"})


class ScriptRun:
    def __init__(
        self,
        client: Client,
        progress: Progress,
        print_result: Callable[[psycopg.Cursor[Any]], None],
        notices: list[str],
        *,
        keep_going: bool,
    ) -> None:
        """The client appends to `notices`."""
        self.has_failed = False
        self._client = client
        self._progress = progress
        self._print_result = print_result
        self._notices = notices
        self._keep_going = keep_going

    def run(self, statements: Iterable[ScriptStatement]) -> None:
        for statement in statements:
            if (error := self._try(statement)) and not self._report(error):
                return

    def run_in_any_order(self, statements: Iterable[ScriptStatement]) -> None:
        """What lacks an object is tried again, in the schema where it stood, for as long as that gets anything done."""
        pending: list[tuple[ScriptStatement, str | None]] = [(statement, None) for statement in statements]
        while pending:
            waiting, errors = [], []
            for statement, place in pending:
                if place:
                    self._client.execute(f"USE {place}")
                if (error := self._try(statement)) and _may_work_later(statement, error):
                    waiting.append((statement, self._place()))
                    errors.append(error)
                elif error and not self._report(error):
                    return
            if len(waiting) == len(pending):
                for error in errors:
                    self._report(error)
                return
            pending = waiting

    def _try(self, statement: ScriptStatement) -> Error | None:
        try:
            with self._progress.showing(statement):
                cursor = self._client.execute(statement.text, statement.place)
            self._print_result(cursor)
        except Error as error:
            return error
        finally:
            while self._notices:
                click.echo(visible(f"NOTICE ({statement.place}): {self._notices.pop(0)}"), err=True)
        return None

    def _report(self, error: Error) -> bool:
        """Says whether to go on."""
        self.has_failed = True
        click.echo(visible(str(error)), err=True)
        return self._keep_going and not self._client.is_lost

    def _place(self) -> str | None:
        [(database, schema)] = self._client.execute("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()")
        return (
            f"SCHEMA {Name.exactly(database, schema)}" if schema else database and f"DATABASE {Name.exactly(database)}"
        )


def _may_work_later(statement: ScriptStatement, error: Error) -> bool:
    """Not a USE, since what follows it would land in another schema."""
    is_missing = error.sqlstate in _MISSING_OBJECT or "does not exist" in error.message
    return is_missing and word_of(tokenize(statement.text)[0]) != "USE"
