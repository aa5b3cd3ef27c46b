"""CREATE, ALTER, DROP, SHOW, DESCRIBE and GET_DDL for each stored-only kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.ddl_text import ddl_of, option_lines
from snowpond.engine.commands.objects.dropping import droppable
from snowpond.engine.commands.objects.plain import creatable
from snowpond.engine.commands.objects.showing import DescribeAsShown, Listing, showable
from snowpond.engine.features.stored_only.kinds import STORED_ONLY, StoredOnly
from snowpond.engine.features.stored_only.option_types import Groups
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.reference import plural

_COUNT = "entries_in_"


def _configure(session: Session, target: StoredOnly, options: Options, unset: set[str]) -> StoredOnly:
    properties = {key: value for key, value in target.properties.items() if key not in unset}
    unset -= set(target.OPTIONS)
    for key, option in target.OPTIONS.items():
        if key in options and (value := option.take(session, options, key)) is not None:
            properties[key] = value
        if option.required and key not in properties:
            raise invalid(f"Missing option {key} for {target.KIND.lower()} {target.name}", Condition.SYNTAX)
    return replace(target, properties=properties)


class ChangeProperties(altering.ChangeOptions[StoredOnly]):
    def take_own(self, session: Session, target: StoredOnly, options: Options, unset: set[str]) -> StoredOnly:
        if "TYPE" in options:
            raise invalid(f"The TYPE of a {target.KIND.lower()} cannot be changed", Condition.INVALID_PROPERTY)
        return _configure(session, target, options, unset)


def _values(target: StoredOnly) -> dict[str, Any]:
    return {key: target.properties.get(key, option.default) for key, option in target.OPTIONS.items()}


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _shown(session: Session, target: StoredOnly) -> dict[str, object]:
    shown: dict[str, object] = {"kind": target.KIND.replace(" ", "_"), "options": ""}
    for key, value in _values(target).items():
        column = target.COLUMN_NAMES.get(key, key.lower())
        shown[column] = shown[key.lower()] = _text(value)
        shown[_COUNT + column] = len(value) if isinstance(value, list) else 0
    return shown


def listing(kind: type[StoredOnly], columns: str) -> Listing[Any]:
    counts = {name: BIGINT for name in columns.split(", ") if name.startswith(_COUNT)}
    return Listing(kind, result_columns(columns, {"created_on": TIMESTAMP_LTZ, **counts}), _shown)


@dataclass(frozen=True)
class DescribeProperties(ReadOnlyStatement):
    kind: type[StoredOnly]
    name: Name

    statement_kind = StatementKind(Verb.DESCRIBE)

    def run(self, session: Session, binds: Binds) -> Result:
        columns = result_columns(self.kind.DESCRIBED)
        described = _property_rows(session.lookup.get(self.kind, self.name))
        return Result.table(columns, [tuple(row.get(column.name, "") for column in columns) for row in described])


def _property_rows(target: StoredOnly) -> Iterator[dict[str, object]]:
    """Each kind has its own column names for the same cells."""

    def row(key: str, value: object, default: object = None) -> dict[str, object]:
        return {
            **dict.fromkeys(("name", "property"), key),
            **dict.fromkeys(("value", "property_value"), _text(value)),
            **dict.fromkeys(("default", "property_default"), _text(default)),
            "property_type": "Boolean" if isinstance(value, bool) else "String",
        }

    if target.DESCRIBED.startswith("property"):
        yield from (row("NAME", target.name), row("OWNER", target.owner), row("COMMENT", target.comment))
    for key, value in _values(target).items():
        if isinstance(option := target.OPTIONS[key], Groups):
            numbered = (row(f"{key.removesuffix('S')}_{number}", group) for number, group in enumerate(value, 1))
            yield from (each | {"parent_property": key} for each in numbered)
        elif value is not None:
            yield row(key, value, option.default)


@ddl_of.register
def _ddl(target: StoredOnly, session: Session, name: str) -> str:
    comment = {} if target.comment is None else {"COMMENT": target.comment}
    return f"create or replace {target.KIND.lower()} {name}{option_lines({**target.properties, **comment})};"


def _define_statements(kind: type[StoredOnly]) -> None:
    creatable(kind, _configure)
    altering.alterable(kind, altering.rename, altering.tags, ChangeProperties.parse)
    droppable(kind)
    showable(plural(kind.KIND), listing(kind, kind.SHOWN))

    @statement(f"DESCRIBE {kind.KIND}", f"DESC {kind.KIND}")
    def parse_describe(reader: Reader) -> Statement:
        if kind.DESCRIBED.startswith("created_on"):
            return DescribeAsShown(listing(kind, kind.DESCRIBED), reader.name())
        return DescribeProperties(kind, reader.name())


for _kind in STORED_ONLY:
    _define_statements(_kind)
