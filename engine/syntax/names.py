"""Names as Snowflake stores them: upper case unless quoted."""

from collections.abc import Callable, Collection
from typing import Self, TypeVar

from msgspec import Struct
from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.syntax.reserved import RESERVED_FOR_COLUMNS

T = TypeVar("T")

CASE_FOLDS: tuple[Callable[[str], str], ...] = (str, str.upper)
"""How names are compared, in order: exactly, and only if nothing matches so, in any letter case."""


class Ident(Struct, frozen=True):
    text: str
    quoted: bool = False

    @classmethod
    def written(cls, text: str, *, quoted: bool) -> Self:
        return cls(text if quoted else text.upper(), quoted)

    @classmethod
    def of(cls, node: exp.Expr) -> Self:
        return cls.written(node.name, quoted=bool(node.args.get("quoted")))

    def __str__(self) -> str:
        return self.text if is_bare(self.text) and not self.quoted else spelled(self.text)


class Name(Struct, frozen=True):
    """A name with its qualifiers, outermost first."""

    parts: tuple[Ident, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The name inside a string, as in `IDENTIFIER('db.public."Orders"')`."""
        parts: list[Ident] = []
        rest = text.strip()
        while True:
            if rest.startswith('"'):
                end = rest.replace('""', "  ").find('"', 1)
                part, rest = Ident(rest[1:end].replace('""', '"'), quoted=True), rest[end + 1 :]
                valid = end > 1
            else:
                end = (rest + ".").index(".")
                part, rest = Ident(rest[:end].upper() or "PUBLIC"), rest[end:]
                valid = is_bare(part.text) and (end > 0 or (len(parts) == 1 and bool(rest)))
            if not valid or rest[:1] not in ("", "."):
                raise invalid(f"Invalid identifier '{text}'", Condition.SYNTAX)
            parts.append(part)
            if not rest:
                return cls(tuple(parts))
            rest = rest[1:]

    @classmethod
    def exactly(cls, *texts: str) -> Self:
        return cls(tuple(map(Ident, texts)))

    @property
    def last(self) -> Ident:
        return self.parts[-1]

    def __str__(self) -> str:
        return ".".join(map(str, self.parts))


def best_matches(name: Ident, candidates: Collection[T], name_of: Callable[[T], str]) -> list[T]:
    """The candidates with exactly this name, or else those that have it in another letter case."""
    for fold in CASE_FOLDS:
        wanted = fold(name.text)
        if matches := [each for each in candidates if fold(name_of(each)) == wanted]:
            return matches
    return []


def spelled(name: str) -> str:
    """A stored name as SQL would have to write it."""
    return name if is_bare(name) and name not in RESERVED_FOR_COLUMNS else '"' + name.replace('"', '""') + '"'


def is_bare(name: str) -> bool:
    """Whether a stored name has the form of an unquoted one."""
    return name.replace("$", "_").isidentifier() and name == name.upper() and not name.startswith("$")
