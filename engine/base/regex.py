"""Matches patterns that users write, with RE2, which takes time in proportion to the text.

Python's `re` is only for patterns of our own. It backtracks, so `([a-z]+/?)*[.]csv` can take years over one short name,
and it holds the interpreter's lock all that time.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import re2

from snowpond.engine.base.errors import Condition, SqlError

Regex: TypeAlias = Any
"""RE2's compiled pattern, which has the methods of `re.Pattern` and no type annotations."""

_LIKE = {"%": ".*", "_": "."}


@lru_cache(maxsize=256)
def compile_regex(pattern: str, *, longest: bool = False) -> Regex:
    """With `longest`, a search gives the longest match at the leftmost place, as in POSIX, and not the first."""
    options = re2.Options()
    options.longest_match, options.log_errors = longest, False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise SqlError(f"Invalid regular expression: '{pattern}', {reason}", Condition.INVALID_REGEX) from None


def matches_ilike(pattern: str, name: str, *, escapes: bool = False) -> bool:
    """With `escapes`, a backslash makes the `_` or `%` after it stand for itself."""
    return _ilike(pattern, escapes).fullmatch(name) is not None


def matches_glob(pattern: str, name: str) -> bool:
    """`*` stands for any characters, and `?` for one."""
    regex = compile_regex("(?s)" + _translated(pattern, {"*": ".*", "?": "."}))
    return regex.fullmatch(name.encode(errors="replace").decode()) is not None  # a file's name may not be UTF-8


@lru_cache(maxsize=64)
def _ilike(pattern: str, escapes: bool) -> Regex:
    return compile_regex("(?is)" + _translated(pattern, {**_LIKE, r"\%": "%", r"\_": "_"} if escapes else _LIKE))


def _translated(pattern: str, wildcards: Mapping[str, str]) -> str:
    parts = re.findall("|".join([*map(re.escape, wildcards), "."]), pattern, re.DOTALL)
    return "".join(wildcards.get(part) or re2.escape(part) for part in parts)
