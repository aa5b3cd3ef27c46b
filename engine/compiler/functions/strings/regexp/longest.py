"""DuckDB's `regexp_extract_all` and `regexp_replace`, but with the longest match. Python calls RE2 for each row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.regex import compile_regex
from snowpond.engine.compiler.binder.callbacks import callback


@callback("VARCHAR", "VARCHAR", "INTEGER", returns="VARCHAR[]")
def _extract_longest(text: str, pattern: str, group: int) -> list[str | None]:
    return [match[group] for match in _matches(text, pattern)]


@callback("VARCHAR", "VARCHAR", "VARCHAR", "VARCHAR", returns="VARCHAR")
def _replace_longest(text: str, pattern: str, replacement: str, option: str) -> str:
    """The option "g" replaces every match, and any other only the first."""
    parts, pieces, done = _parts(replacement, pattern), list[str](), 0
    for match in _matches(text, pattern):
        start, end = match.span()
        if pieces and end == done:  # an empty match just after another is not replaced
            continue
        pieces += [text[done:start], *(part if isinstance(part, str) else match[part] or "" for part in parts)]
        done = end
        if option != "g":
            break
    return "".join(pieces) + text[done:]


IN_PLACE_OF = {"regexp_extract_all": _extract_longest, "regexp_replace": _replace_longest}


def _matches(text: str, pattern: str) -> Iterator[Any]:
    previous = None
    for match in compile_regex(pattern, longest=True).finditer(text):
        if match.span() != previous:  # the binding gives an empty match twice if it skipped text to reach it
            yield match
        previous = match.span()


@lru_cache(maxsize=256)
def _parts(replacement: str, pattern: str) -> list[str | int]:
    """Its plain text, and the number of each group that it refers to."""
    parts: list[str | int] = []
    groups = compile_regex(pattern, longest=True).groups
    for plain, escaped in re.findall(r"([^\\]+)|\\(.?)", replacement, re.DOTALL):
        if plain or escaped == "\\":
            parts.append(plain or escaped)
        elif "0" <= escaped <= "9" and int(escaped) <= groups:
            parts.append(int(escaped))
        else:
            message = f"Invalid replacement string: '\\{escaped}' is neither a backslash nor a group of the pattern"
            raise invalid(message, Condition.INVALID_REGEX)
    return parts
