"""Tells from a pattern alone whether DuckDB's match is sure to be the one that POSIX asks for.

DuckDB takes the first match that it finds, as Perl does, and POSIX the longest. In "January", `Jan|January` finds "Jan"
in DuckDB, and in "ab", `a?(ab)?` finds "a". The two agree on a pattern of either of these kinds:

- It has no `|` and repeats no group, as in `(.*)@[a-z]+`. To take all it can at each step then ends furthest.
- The text decides every choice, as in `[0-9]+([.][0-9]+)?` or `(Jan|Jun)e?`. Then there is only one way to go on.

Any other pattern may agree too, but is not known to.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import combinations, takewhile
from typing import NamedTuple, TypeAlias

from snowpond.engine.base.regex import compile_regex

MAY_CHOOSE = r"\||\)[*+?{]"
"""Is found in every pattern that is not of the first kind."""

_TOKEN = re.compile(
    r"\\[pPx]\{\^?\w*\}|\\[pP].|\\x..|\\[0-7]{1,3}|\\."
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*+\]|\(\?|(?:[*+?]|\{[0-9]+,?[0-9]*\})\??|.",
    re.DOTALL,
)
_ANCHORS = frozenset({"^", "$", r"\b", r"\B", r"\A", r"\z"})
_ASCII = "".join(map(chr, range(128)))
_NOT_ASCII = "\x80"
"""Stands for every other character."""
_MOST_TOKENS = 1000
_MOST_GROUPS = 50

Characters: TypeAlias = frozenset[str]


class _Item(NamedTuple):
    """One character out of a set, or a group of alternatives. An anchor is an empty set that is optional."""

    body: Characters | list[list[_Item]]
    optional: bool = False
    repeats: bool = False


def tokens(pattern: str) -> list[str]:
    """A bracket expression, an escape and a quantifier are each one token."""
    return _TOKEN.findall(pattern)


def is_quantifier(token: str) -> bool:
    return token[0] in "*+?" or (token[0] == "{" and len(token) > 1)


@lru_cache(maxsize=256)
def first_match_is_longest(pattern: str, flags: str) -> bool:
    if not re.search(MAY_CHOOSE, pattern):
        return True
    compile_regex(pattern)  # raises for a bad one
    pending = tokens(pattern)[::-1]
    if r"\Q" in pending or len(pending) > _MOST_TOKENS or pending.count("(") > _MOST_GROUPS:
        return False
    return _is_deterministic(_alternatives(pending, flags), frozenset())


def _alternatives(pending: list[str], flags: str) -> list[list[_Item]]:
    """Takes tokens from the end of `pending`, up to and with the `)` that closes the group."""
    alternatives: list[list[_Item]] = [[]]
    while pending and (token := pending.pop()) != ")":
        items = alternatives[-1]
        if token == "|":
            alternatives.append([])
        elif token == "(":
            items.append(_Item(_alternatives(pending, flags)))
        elif is_quantifier(token):
            optional = items[-1].optional or token.startswith(("*", "?", "{0"))
            items[-1] = _Item(items[-1].body, optional, repeats=token != "?")
        elif token in _ANCHORS:
            items.append(_Item(frozenset(), optional=True))
        else:
            items.append(_Item(_characters(token, flags)))
    return alternatives


@lru_cache(maxsize=1024)
def _characters(token: str, flags: str) -> Characters:
    regex = compile_regex(f"(?{flags}:{token})")
    _, highest = regex.possiblematchrange(4)
    return frozenset(regex.findall(_ASCII) + [_NOT_ASCII] * (not highest.isascii()))


def _is_deterministic(alternatives: list[list[_Item]], following: Characters) -> bool:
    """`following` has the characters that may come after the group."""
    if len(alternatives) > 1 and any(all(map(_may_be_empty, items)) for items in alternatives):
        return False
    if not all(_exclude_each_other(*pair) for pair in combinations(alternatives, 2)):
        return False
    for items in alternatives:
        after = following
        for item in reversed(items):
            start = _start([item])
            if (item.optional or item.repeats) and (start & after or _may_be_empty(_Item(item.body))):
                return False
            after_body = after | start if item.repeats else after
            if isinstance(item.body, list) and not _is_deterministic(item.body, after_body):
                return False
            after = after | start if _may_be_empty(item) else start
    return True


def _exclude_each_other(one: list[_Item], other: list[_Item]) -> bool:
    """They start differently, or differ within the plain characters that both start with."""
    pairs = zip(takewhile(_is_one_character, one), takewhile(_is_one_character, other), strict=False)
    return not _start(one) & _start(other) or any(not _start([left]) & _start([right]) for left, right in pairs)


def _start(items: list[_Item]) -> Characters:
    """The characters that a match of the sequence may start with."""
    found: Characters = frozenset()
    for item in items:
        found = found.union(*map(_start, item.body)) if isinstance(item.body, list) else found | item.body
        if not _may_be_empty(item):
            break
    return found


def _may_be_empty(item: _Item) -> bool:
    return item.optional or (isinstance(item.body, list) and any(all(map(_may_be_empty, each)) for each in item.body))


def _is_one_character(item: _Item) -> bool:
    return not (isinstance(item.body, list) or item.optional or item.repeats)
