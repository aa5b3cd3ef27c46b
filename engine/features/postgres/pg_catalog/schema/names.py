"""Names as PostgreSQL shows them."""

from functools import cache
from typing import Protocol

from snowpond.engine.features.postgres.pg_catalog.schema.facts import facts
from snowpond.engine.syntax.names import is_bare


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def quoted(self) -> bool: ...


def shown(target: Named) -> str:
    return target.name if target.quoted else target.name.lower()


def folded(name: str) -> str:
    """`shown`, where it is not known whether the name was quoted."""
    return name.lower() if is_bare(name) else name


def quoted(name: str) -> str:
    """A shown name as SQL has to write it."""
    is_bare = name.isascii() and name.isidentifier() and name == name.lower() and name not in keywords()
    return name if is_bare else '"' + name.replace('"', '""') + '"'


@cache
def keywords() -> dict[str, str]:
    """Each with its category."""
    return {word: category for category, words in facts("keywords").items() for word in words.split()}
