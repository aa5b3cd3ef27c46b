"""The bodies of the messages that clients send. A malformed one raises SqlError, and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from snowpond.engine.features.postgres.api import Fields, malformed


class Parse(NamedTuple):
    name: str
    text: str
    oids: list[int]


class Bind(NamedTuple):
    portal: str
    statement: str
    binary_values: list[bool]
    values: list[bytes | None]
    binary_results: list[bool]


class Target(NamedTuple):
    """What Describe and Close name."""

    is_portal: bool
    name: str


class Execute(NamedTuple):
    portal: str
    limit: int | None


def text(body: bytes) -> str:
    fields = Fields(body)
    string = fields.string()
    fields.end()
    return string


def startup_parameters(fields: Fields) -> dict[str, str]:
    parameters = {}
    while name := fields.string():
        parameters[name] = fields.string()
    fields.end()
    return parameters


def parse(body: bytes) -> Parse:
    fields = Fields(body)
    message = Parse(fields.string(), fields.string(), [fields.unsigned(4) for _ in range(fields.unsigned(2))])
    fields.end()
    return message


def bind(body: bytes) -> Bind:
    fields = Fields(body)
    portal, statement, formats = fields.string(), fields.string(), fields.formats()
    values = [fields.value() for _ in range(fields.unsigned(2))]
    message = Bind(portal, statement, for_each(formats, len(values)), values, fields.formats())
    fields.end()
    return message


def target(body: bytes) -> Target:
    if body[:1] not in (b"S", b"P"):
        raise malformed("expected a statement or a portal")
    return Target(body[:1] == b"P", text(body[1:]))


def execute(body: bytes) -> Execute:
    fields = Fields(body)
    message = Execute(fields.string(), max(fields.signed(4), 0) or None)
    fields.end()
    return message


def for_each(formats: Sequence[bool], count: int) -> list[bool]:
    """No format means text, and one stands for all."""
    if len(formats) <= 1:
        return [any(formats)] * count
    if len(formats) != count:
        raise malformed(f"{len(formats)} formats for {count} values")
    return list(formats)
