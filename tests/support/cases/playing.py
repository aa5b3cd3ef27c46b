"""Plays one case against a server of its own, through libpq."""

import gzip
import re
import shlex
import time
from contextlib import ExitStack, contextmanager

import psycopg

from snowpond import Snowpond
from snowpond.cli.serve import serve
from support.cases.comparing import Cell, rows_match, split_cells
from support.cases.reading import Action
from support.programs import ServerProcess


class Mismatch(AssertionError):
    pass


def play(case, folder):
    with player_for(case, folder) as player:
        for step in case.steps:
            try:
                player.act(step) if isinstance(step, Action) else player.check(step)
            except Mismatch as mismatch:
                raise Mismatch(f"line {step.line}: {step.text}\n{mismatch}") from None


@contextmanager
def player_for(case, folder):
    """A player, on a server that is as the case expects to find it."""
    with ExitStack() as stack:
        server = stack.enter_context(_server_for(case, folder))
        with psycopg.connect(server.url, user="tester", autocommit=True) as setup:
            setup.execute("CREATE DATABASE test_db; CREATE WAREHOUSE wh")
        player = _Player(server, folder)
        stack.callback(player.disconnect)
        yield player


def _server_for(case, folder):
    """In this process, which is much the quicker, unless the case restarts it."""
    flags = shlex.split(case.flags.replace("{dir}", str(folder)))
    if any(isinstance(step, Action) and step.verb == "restart" for step in case.steps):
        return ServerProcess(*flags, cwd=folder)
    for flag, value in zip(flags, flags[1:], strict=False):  # noqa: RUF007
        if flag == "--map-url":
            (folder / value.rpartition("=")[2]).mkdir(parents=True, exist_ok=True)
    given = serve.make_context("serve", flags).params
    return Snowpond(
        clock=given["clock"],
        strict=given["strict"],
        data=given["data"],
        allow_paths=given["allow_path"] or [folder],
        map_urls=dict(given["map_url"]),
    )


class _Player:
    def __init__(self, server, folder):
        self.server = server
        self.folder = folder
        self.users = {}
        self.connections = {}
        self.current = "a"
        self.notices = []

    def act(self, action):
        match action.verb:
            case "on":
                self.current, _, user = action.argument.partition(" as ")
                if user:
                    self.users[self.current] = user
            case "sleep":
                time.sleep(float(action.argument))
            case "restart":
                self.server.restart(kill=action.argument == "kill")
                self.disconnect()
            case "file":
                path, content = self.folder / action.argument, action.content.encode()
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)

    def check(self, statement):
        deadline = time.monotonic() + statement.patience
        while (problem := self._problem_with(statement)) and time.monotonic() < deadline:
            time.sleep(0.05)
        if problem:
            raise Mismatch(problem)

    def execute(self, text):
        return self._connection().execute(text.replace("{dir}", str(self.folder)))

    def disconnect(self):
        for connection in self.connections.values():
            connection.close()
        self.connections.clear()

    def _connection(self):
        if self.current not in self.connections:
            user = self.users.get(self.current, "tester")
            connection = psycopg.connect(self.server.url, user=user, autocommit=True, prepare_threshold=None)
            connection.add_notice_handler(lambda notice: self.notices.append(notice.message_primary))
            connection.execute("ALTER SESSION SET CLIENT_STYLE = 'snowflake'")
            if user == "tester":
                connection.execute("USE test_db.public; USE WAREHOUSE wh")
            self.connections[self.current] = connection
        return self.connections[self.current]

    def _problem_with(self, statement):
        self.notices.clear()
        try:
            cursor = self.execute(statement.text)
        except psycopg.Error as error:
            is_expected = statement.error and error.sqlstate != "XX000" and _found(statement.error, str(error))
            return None if is_expected else f"failed with {error.sqlstate}: {error}"
        if statement.error:
            return f"succeeded, but should fail with /{statement.error}/"
        if statement.notice and not any(_found(statement.notice, notice) for notice in self.notices):
            return f"sent no notice /{statement.notice}/, only {self.notices}"
        while cursor.nextset():
            pass
        result = cursor.pgresult
        names = [result.fname(index).decode() for index in range(result.nfields)]
        if statement.columns and split_cells(statement.columns) != names:
            return f"has the columns {' | '.join(names)}"
        rows = [[_cell(result, row, column) for column in range(result.nfields)] for row in range(result.ntuples)]
        if statement.rows is not None and not rows_match(statement.rows, rows):
            answered = [" | ".join(map(str, row)) for row in rows[:30]]
            return "\n  ".join(["should answer", *statement.rows]) + "\n  ".join(["\nbut answered", *answered])
        return None


def _cell(result, row, column):
    value = result.get_value(row, column)
    return Cell(None if value is None else value.decode(), result.ftype(column))


def _found(pattern, message):
    return re.search(pattern, message, re.IGNORECASE | re.DOTALL)
