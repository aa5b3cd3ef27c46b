"""Tags. Any object may carry them: see `objects.properties`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.columns import column_named
from snowpond.engine.commands.objects.creating import Header, creates
from snowpond.engine.commands.objects.dropping import droppable
from snowpond.engine.commands.objects.plain import CreatePlain
from snowpond.engine.commands.objects.properties import Properties, Tag
from snowpond.engine.commands.objects.references import Reference, referred_to
from snowpond.engine.commands.objects.showing import Listing, showable
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.features.policies.tag_policies import ChangeTagMasks
from snowpond.engine.model.objects import CatalogObject, Column, Table, View
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.dispatch import Statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader


@creates("TAG", allows={"OR ALTER"})
def parse_create_tag(reader: Reader, header: Header) -> Statement:
    allowed = tuple(reader.listed(reader.string)) if reader.accept("ALLOWED_VALUES") else ()
    properties = Properties.read(reader, "CREATE TAG")
    return CreatePlain(header, Tag, properties, lambda session, tag, *options: replace(tag, allowed_values=allowed))


@dataclass(frozen=True)
class ChangeAllowedValues(altering.Action[Tag]):
    verb: str
    values: list[str]

    @classmethod
    def parse(cls, reader: Reader) -> Self | None:
        if words := reader.accept(*(f"{verb} ALLOWED_VALUES" for verb in ("ADD", "DROP", "SET", "UNSET"))):
            verb = words.split()[0]
            return cls(verb, [] if verb == "UNSET" else reader.listed(reader.string))
        return None

    def apply(self, session: Session, target: Tag) -> None:
        kept = [value for value in target.allowed_values if value not in self.values and self.verb in ("ADD", "DROP")]
        altering.save(session, replace(target, allowed_values=(*kept, *(() if self.verb == "DROP" else self.values))))


@session_function("SYSTEM$GET_TAG", TEXT, TEXT, TEXT, returns=TEXT)
def get_tag(session: Session, tag_name: str | None, object_name: str | None, domain: str | None) -> str | None:
    """The value on the object, or else on the nearest thing that holds it."""
    if tag_name is None or object_name is None or domain is None:
        return None
    tag = session.lookup.get(Tag, Name.parse(tag_name))
    levels = _levels(session, *_carrier(session, object_name, domain))
    return next((tags[tag.id] for _, tags in levels if tag.id in tags), None)


_REFERENCES = result_columns(
    "TAG_DATABASE, TAG_SCHEMA, TAG_NAME, TAG_VALUE, APPLY_METHOD, LEVEL, OBJECT_DATABASE, OBJECT_SCHEMA, "
    "OBJECT_NAME, DOMAIN, COLUMN_NAME"
)


@computed_table_function(
    "INFORMATION_SCHEMA.TAG_REFERENCES", _REFERENCES, required=2, OBJECT_NAME=TEXT, OBJECT_DOMAIN=TEXT
)
def tag_references(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    return _references(session, *_carrier(session, arguments["OBJECT_NAME"] or "", arguments["OBJECT_DOMAIN"] or ""))


@computed_table_function(
    "INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS", _REFERENCES, required=2, OBJECT_NAME=TEXT, OBJECT_DOMAIN=TEXT
)
def tag_references_all_columns(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    if (arguments["OBJECT_DOMAIN"] or "").upper() != "TABLE":
        raise invalid("The domain of TAG_REFERENCES_ALL_COLUMNS must be TABLE", Condition.INVALID_ARGUMENT)
    target = referred_to(session, "TABLE", arguments["OBJECT_NAME"] or "")
    assert isinstance(target, Table | View)
    return (row for column in target.visible_columns for row in _references(session, target, column))


def _references(session: Session, target: CatalogObject, column: Column | None) -> Iterator[Row]:
    catalog, seen = session.catalog, set[int]()
    levels, (*holders, name) = _levels(session, target, column), catalog.path(target)
    place = *(*holders, None, None)[:2], name, levels[0][0], column and column.name
    for depth, (level, tags) in enumerate(levels):
        for tag_id, value in tags.items():
            if tag_id not in seen and (tag := catalog.live(Tag, tag_id)):
                yield *catalog.path(tag), value, "INHERITED" if depth else "MANUAL", level, *place
        seen |= tags.keys()


def _carrier(session: Session, name: str, domain: str) -> tuple[CatalogObject, Column | None]:
    if domain.upper() != "COLUMN":
        return referred_to(session, domain, name), None
    *qualifiers, column = Name.parse(name).parts
    if not qualifiers:
        raise invalid(f"The column {name} needs its table's name")
    target = Reference(Table, Name(tuple(qualifiers))).get(session.lookup)
    assert isinstance(target, Table | View)
    return target, column_named(session, target, column)


def _levels(session: Session, target: CatalogObject, column: Column | None) -> list[tuple[str, Mapping[int, str]]]:
    """The domain and tags of the column, the object and each thing that holds it, nearest first."""
    lineage = session.catalog.lineage(target)
    levels = [("TABLE" if isinstance(each, Table | View) else each.KIND, each.tags) for each in lineage]
    return [("COLUMN", column.tags), *levels] if column else levels


@session_function("SYSTEM$GET_TAG_ALLOWED_VALUES", TEXT, returns=TEXT)
def get_tag_allowed_values(session: Session, name: str | None) -> str | None:
    return allowed_values(session.lookup.get(Tag, Name.parse(name))) if name else None


def allowed_values(tag: Tag) -> str | None:
    return msgspec.json.encode(tag.allowed_values).decode() if tag.allowed_values else None


_COLUMNS = result_columns(
    "created_on, name, database_name, schema_name, owner, comment, allowed_values, owner_role_type",
    {"created_on": TIMESTAMP_LTZ},
)

altering.alterable(Tag, altering.rename, ChangeTagMasks.parse, ChangeAllowedValues.parse, altering.ChangeOptions.parse)
droppable(Tag)
showable("TAGS", Listing(Tag, _COLUMNS, lambda session, tag: {"allowed_values": allowed_values(tag)}))
