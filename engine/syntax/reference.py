"""Tells a slip in a script from real Snowflake syntax that snowpond lacks.

Both stop the parser in the same way. If the words at that place are in Snowflake's reference (`reference.toml`), the
error is a refusal by name. If not, Snowflake would have rejected them too:

    CREATE PROJECTION POLICY p ...      CREATE PROJECTION POLICY is not supported by snowpond
    CREATE TABEL t ...                  Syntax error: unexpected 'TABEL'
    ALTER SESSION SET LOAD_MODE = 'x'   The option LOAD_MODE of the session is not supported by snowpond
    ALTER SESSION SET TIMEZOEN = 'UTC'  Invalid property 'TIMEZOEN' for the session
"""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, unsupported

_VERBS_OF_KINDS = ("CREATE", "ALTER", "DROP", "DESCRIBE")
_ABBREVIATIONS = {"DESC": "DESCRIBE"}
_MODIFIERS = frozenset(
    {"OR", "REPLACE", "ALTER", "LOCAL", "GLOBAL", "TEMP", "TEMPORARY", "VOLATILE", "TRANSIENT", "SECURE", "RECURSIVE"}
)
_CLAUSE_OPENERS = ("ADD", "DROP", "MODIFY", "REMOVE", "ROTATE", "SET", "UNSET", "WITH")


def kinds() -> Sequence[str]:
    """Snowflake's kinds of object, such as `ROW ACCESS POLICY`."""
    return _phrases(_reference()["kinds"])


def plural(kind: str) -> str:
    return f"{kind[:-1]}IES" if kind.endswith("Y") and not kind.endswith("AY") else f"{kind}S"


def longest_phrase(phrases: Iterable[str], words: Sequence[str]) -> str | None:
    """The longest of `phrases` that `words` start with."""
    return max((each for each in phrases if list(words[: len(parts := _words(each))]) == parts), key=len, default=None)


def command_name(words: Sequence[str], *, postgres: bool = False) -> str | None:
    """The command that a statement starts with, without modifiers such as OR REPLACE. None if there is no such."""
    verb, rest = _verb(words), list(words[1:])
    while rest and verb == "CREATE" and rest[0] in _MODIFIERS:
        del rest[0]
    return longest_phrase(commands(postgres=postgres), [verb, *rest])


def commands(*, postgres: bool = False) -> Sequence[str]:
    return [
        *(f"{verb} {kind}" for verb in _VERBS_OF_KINDS for kind in kinds()),
        *(f"{verb} {plural(kind)}" for verb in ("SHOW", "SHOW TERSE") for kind in kinds()),
        *_phrases(_reference()["commands"]),
        *(_phrases(_reference()["postgres_commands"]) if postgres else ()),
    ]


def missing_clause(words: Sequence[str], index: int) -> str | None:
    """The clause that snowpond lacks and that holds `words[index]`, with the ADD, SET or WITH that opens it.

    The clause may start before `index`: `ADD SEARCH OPTIMIZATION` reads as a new column named SEARCH at first.
    """
    clauses = _phrases(_reference()["clauses"].get(_verb(words), ""))
    clauses = [*clauses, *(f"{opener} {clause}" for opener in _CLAUSE_OPENERS for clause in clauses)]
    for start in range(max(index - 4, 1), index + 1):
        if (clause := longest_phrase(clauses, words[start:])) and start + len(_words(clause)) > index:
            return clause
    return None


def unknown_option(name: str, subject: str, known: Iterable[str] = ()) -> SqlError:
    """The error for an option or parameter that `subject` does not take. `known` are some that it does."""
    if any(fnmatchcase(name, pattern) for pattern in _phrases(_reference()["options"])):
        return unsupported(f"The option {name} of {subject}")
    return SqlError(
        f"Invalid property '{name}' for {subject}", Condition.INVALID_PROPERTY, hint=did_you_mean(name, known)
    )


@cache
def _reference() -> Mapping[str, Any]:
    import tomllib  # slow to import, and needed only after an error

    return tomllib.loads((files(__package__) / "reference.toml").read_text(encoding="utf-8"))


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",") if phrase]


def _words(phrase: str) -> list[str]:
    return phrase.replace(".", " . ").split()


def _verb(words: Sequence[str]) -> str:
    return _ABBREVIATIONS.get(words[0], words[0]) if words else ""
