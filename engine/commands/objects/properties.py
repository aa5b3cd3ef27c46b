"""The clauses that any object may have: a comment, tags, parameters, COPY GRANTS."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypedDict

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.model.objects import CatalogObject, ParameterValue
from snowpond.engine.model.parameters import take_parameters
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session


PARAMETER_CHECKS: dict[str, Callable[[Session, str], str]] = {}
"""For a parameter that names an object: refuses a wrong one, and gives the name to keep."""


class Tag(CatalogObject, frozen=True, kw_only=True):
    KIND = "TAG"

    allowed_values: tuple[str, ...] = ()


class CommonFields(TypedDict):
    comment: str | None
    tags: Mapping[int, str]
    parameters: Mapping[str, ParameterValue]


@dataclass
class Properties:
    """Collects the clauses of a CREATE, which come in any order."""

    options: Options
    tags: list[tuple[Name, str]] = field(default_factory=list)
    copy_grants: bool = False

    @classmethod
    def read(cls, reader: Reader, subject: str) -> Properties:
        properties = cls(Options(subject, {}))
        while properties.read_more(reader):
            pass
        return properties

    def read_more(self, reader: Reader) -> bool:
        """Read one more clause, or a run of options. Says whether there was any."""
        return self.options.read_more(reader) or self.read_one(reader)

    def read_one(self, reader: Reader) -> bool:
        """Read one more clause or option. Says whether there was any."""
        if reader.accept("COPY GRANTS"):
            self.copy_grants = True
        elif reader.at("WITH TAG (", "TAG ("):
            reader.expect("WITH TAG", "TAG")
            self.tags += reader.parenthesized(lambda: read_tag(reader))
        elif reader.at("COMMENT") and reader.peek(1) != "=":
            reader.advance()
            self.options.values["COMMENT"] = reader.string()
        elif not (reader.peek(2) == "=" and reader.accept("WITH", ",")):
            return self.options.read_one(reader)
        return True

    def common(self, session: Session, options: Options, *levels: str) -> CommonFields:
        """Take the comment, and the parameters of these levels, from a copy of the options. Refuse what is left."""
        comment, parameters = options.text("COMMENT"), take_checked_parameters(session, options, *levels)
        options.finish()
        return CommonFields(comment=comment, tags=tag_values(session, self.tags), parameters=parameters)


def take_checked_parameters(session: Session, options: Options, *levels: str) -> dict[str, ParameterValue]:
    taken = take_parameters(options, *levels)
    return taken | {name: check(session, str(taken[name])) for name, check in PARAMETER_CHECKS.items() if name in taken}


def read_tag(reader: Reader) -> tuple[Name, str]:
    name = reader.name()
    reader.expect("=")
    return name, reader.string()


def applicable_tag(session: Session, name: Name) -> Tag:
    tag = session.lookup.get(Tag, name)
    session.require(tag, Privilege.APPLY)
    return tag


def tag_values(session: Session, assignments: Iterable[tuple[Name, str]]) -> dict[int, str]:
    values = {}
    for name, value in assignments:
        tag = applicable_tag(session, name)
        if tag.allowed_values and value not in tag.allowed_values:
            raise invalid(f"Value '{value}' is not allowed by the tag {tag.name}", Condition.INVALID_ARGUMENT)
        values[tag.id] = value
    return values
