"""Tags. Any object may carry them: see `objects.properties`."""

from dataclasses import replace
from typing import Self

import msgspec

from snowpond.engine.catalog.objects import Table, View
from snowpond.engine.errors import invalid
from snowpond.engine.functions.table import session_function
from snowpond.engine.lazy import dataclass
from snowpond.engine.objects import altering
from snowpond.engine.objects.columns import column_named
from snowpond.engine.objects.creating import Header, creates
from snowpond.engine.objects.dropping import droppable
from snowpond.engine.objects.plain import CreatePlain
from snowpond.engine.objects.properties import Properties, Tag
from snowpond.engine.objects.references import Reference, referred_to
from snowpond.engine.objects.showing import Listing, showable
from snowpond.engine.results import headings
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Statement
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.types import TEXT, TIMESTAMP_LTZ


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
    tag, own = session.lookup.get(Tag, Name.parse(tag_name)), []
    if domain.upper() == "COLUMN":
        *qualifiers, column = Name.parse(object_name).parts
        if not qualifiers:
            raise invalid(f"The column {object_name} needs its table's name")
        target = Reference(Table, Name(tuple(qualifiers))).get(session.lookup)
        assert isinstance(target, Table | View)
        own.append(column_named(session, target, column).tags)
    else:
        target = referred_to(session, domain, object_name)
    nearest_first = (*own, *(each.tags for each in session.catalog.lineage(target)))
    return next((tags[tag.id] for tags in nearest_first if tag.id in tags), None)


@session_function("SYSTEM$GET_TAG_ALLOWED_VALUES", TEXT, returns=TEXT)
def get_tag_allowed_values(session: Session, name: str | None) -> str | None:
    return allowed_values(session.lookup.get(Tag, Name.parse(name))) if name else None


def allowed_values(tag: Tag) -> str | None:
    return msgspec.json.encode(tag.allowed_values).decode() if tag.allowed_values else None


_COLUMNS = headings(
    "created_on, name, database_name, schema_name, owner, comment, allowed_values, owner_role_type",
    {"created_on": TIMESTAMP_LTZ},
)

altering.alterable(Tag, altering.rename, ChangeAllowedValues.parse, altering.ChangeOptions.parse)
droppable(Tag)
showable("TAGS", Listing(Tag, _COLUMNS, lambda session, tag: {"allowed_values": allowed_values(tag)}))
