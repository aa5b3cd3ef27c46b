"""`snowpond run`."""

from __future__ import annotations

import secrets
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Unpack

import click
from click.core import ParameterSource

from snowpond.cli.flags import EngineFlags, engine_flags, engine_settings, flag
from snowpond.engine.base.logs import visible
from snowpond.errors import Error
from snowpond.process import without_garbage_collection
from snowpond.scripts import ScriptStatement, read_scripts, statements_of

_INTERRUPTED = 130


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise click.BadParameter(f"{text!r} is not of the form name=value")
    return name, value


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True), metavar="FILE...")
@flag("--url", help="Use the running server at this postgresql:// URL.")
@flag("--format", "format_", type=click.Choice(["table", "csv", "json"]), default="table", help="How rows are printed.")
@flag("--keep-going", is_flag=True, help="Go on after a failure.")
@click.option(
    "-D",
    "--define",
    "variables",
    type=_variable,
    multiple=True,
    metavar="NAME=VALUE",
    help="Fill in {{ NAME }} and <% NAME %>. Repeatable.",
)
@engine_flags
def run(
    files: Sequence[str],
    url: str | None,
    format_: str,
    keep_going: bool,
    variables: Sequence[tuple[str, str]],
    **flags: Unpack[EngineFlags],
) -> None:
    """Run scripts in one session, and print each result. It needs no server.

    FILE is a script, a folder of them to run in name order, or - for standard input. The exit status is 1 if a
    statement failed, and 2 for a wrong call.
    """
    source_of = click.get_current_context().get_parameter_source
    for name in flags:
        if url and source_of(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} sets up a new server, so it cannot go with --url.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        statements = _read(files, dict(variables))
        with nullcontext(url) if url else _own_server(flags) as address:
            failures = _run_all(address, statements, format_, keep_going=keep_going)
    except Error as error:
        sys.exit(visible(str(error)))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    sys.exit(1 if failures else 0)


def _read(files: Sequence[str], variables: Mapping[str, str]) -> list[ScriptStatement]:
    statements: list[ScriptStatement] = []
    for file in files:
        if file == "-":
            statements += statements_of("<stdin>", sys.stdin.buffer.read(), variables)
        else:
            statements += read_scripts([Path(file)], variables)
    return statements


@contextmanager
def _own_server(flags: EngineFlags) -> Iterator[str]:
    """The password keeps the machine's other users out."""
    with without_garbage_collection():
        from snowpond.proxy.postgres.server import ListenSettings
        from snowpond.service import Service

    password = secrets.token_hex()
    init = read_scripts([flags["init"]] if flags["init"] else [])
    listen = ListenSettings(port=0, password=password)
    with Service(engine_settings(flags, is_local=True), listen, init, owns_process=True) as service:
        yield f"{service.url}?password={password}"


def _run_all(url: str, statements: Sequence[ScriptStatement], format_: str, *, keep_going: bool) -> int:
    """Returns how many failed."""
    from snowpond.cli.output import PRINTERS, set_encoding
    from snowpond.cli.progress import Progress
    from snowpond.client import Client

    set_encoding()
    failures = 0
    notices: list[str] = []
    with closing(Client(url, notices.append)) as client, closing(Progress(url)) as progress:
        for statement in statements:
            try:
                with progress.showing(statement):
                    cursor = client.execute(statement.text, statement.place)
                PRINTERS[format_](cursor)
            except Error as error:
                failures += 1
                click.echo(visible(str(error)), err=True)
                if client.is_lost or not keep_going:
                    return failures
            finally:
                while notices:
                    click.echo(visible(f"NOTICE ({statement.place}): {notices.pop(0)}"), err=True)
        if client.in_transaction:
            click.echo("NOTICE: The script left a transaction open, and it was rolled back.", err=True)
    return failures
