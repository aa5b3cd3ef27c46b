"""Collations: which one an operation uses, and the key by which it compares strings."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import duckdb

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.duck import sql

_TRIMS = frozenset({"trim", "ltrim", "rtrim"})
_CONVERSIONS = frozenset({"upper", "lower"})
_NEED_LOCALE = frozenset({"ci", "cs", "ai", "as", "pi", "ps", "fl", "fu"})
_CODE_POINT_ORDERS = ("utf8", "bin")
_EXCLUSIVE = (_TRIMS, _CONVERSIONS, {"ci", "cs"}, {"ai", "as"}, {"pi", "ps"}, {"fl", "fu"})
# An ICU sort key weighs letters, then accents, then case, and ends each level with the byte 01.
_LEVEL = "(?:..)*?01"
_LATIN_GREEK_CYRILLIC = "".join(filter(str.isalpha, map(chr, (*range(0x530), *range(0x1E00, 0x1F00)))))
_PRIVATE_USE = 0xF0000


@dataclass(frozen=True)
class Collation:
    locale: str | None
    """None compares by code point."""
    specifiers: frozenset[str]

    @property
    def ignores_case(self) -> bool:
        return "ci" in self.specifiers or bool(self.specifiers & _CONVERSIONS)

    def key(self, text: sql.Tree) -> sql.Tree:
        for specifier in sorted(self.specifiers & (_TRIMS | _CONVERSIONS)):
            text = sql.call(specifier, text, " ") if specifier in _TRIMS else change_case(specifier, text)
        if self.locale is None:
            return text
        if "pi" in self.specifiers:
            text = sql.call("regexp_replace", text, r"[\pP\pZ\s]", "", "g")
        if "ai" not in self.specifiers:
            return self._weights(text, levels=2 if "ci" in self.specifiers else 3)
        letters = self._weights(text, levels=1)
        if "ci" in self.specifiers:
            return letters
        return sql.template("$1 || $2", letters, self._weights(sql.call("strip_accents", text), levels=3))

    def folded(self, text: sql.Tree, function: str) -> sql.Tree:
        """`text` without what this collation ignores, for a search within it."""
        if "pi" in self.specifiers:
            raise unsupported(f"{function} with a punctuation-insensitive collation")
        for trim in self.specifiers & _TRIMS:
            text = sql.call(trim, text, " ")
        if self.locale and self.specifiers & {"ai", "ci"}:
            text = sql.call("translate", sql.call("nfc_normalize", text), *_own_letters(self))
        return self.folded_in_any_locale(text)

    def folded_in_any_locale(self, text: sql.Tree) -> sql.Tree:
        if "ai" in self.specifiers:
            text = sql.call("strip_accents", text)
        return sql.call("lower", text) if self.ignores_case else text

    def _weights(self, text: sql.Tree, levels: int) -> sql.Tree:
        key = sql.call("hex", sql.call(f"collate_{self.locale}", text))
        return key if levels == 3 else sql.call("regexp_extract", key, f"^{_LEVEL * levels}")


def change_case(to: str, text: sql.Tree) -> sql.Tree:
    """`to` is upper or lower. DuckDB would turn ß into a capital of its own."""
    return sql.call(to, sql.call("replace", text, "ß", "SS") if to == "upper" else text)


@lru_cache(maxsize=256)
def collation_named(specification: str) -> Collation:
    first, *rest = specification.lower().split("-")
    locale = None if first in _TRIMS | _CONVERSIONS | _NEED_LOCALE else first
    specifiers = frozenset([first, *rest] if locale is None else rest)
    is_known = specifiers <= _TRIMS | _CONVERSIONS | _NEED_LOCALE
    if not is_known or any(len(specifiers & choices) > 1 for choices in _EXCLUSIVE):
        raise invalid(f"Invalid collation specification '{specification}'", Condition.INVALID_ARGUMENT)
    if "fu" in specifiers or (locale in _CODE_POINT_ORDERS and specifiers & _NEED_LOCALE):
        raise unsupported(f"The collation '{specification}'")
    if locale in (None, "", *_CODE_POINT_ORDERS):
        return Collation("en" if specifiers & _NEED_LOCALE else None, specifiers)
    for name in (first, first.partition("_")[0]):
        if name in _locales():
            return Collation(name, specifiers)
    raise unsupported(f"The collation locale '{first}'")


def common_collation(specifications: Iterable[str]) -> str:
    """Of specifications at one level of precedence."""
    first, *others = {each.lower(): each for each in specifications if each}.values() or [""]
    if others:
        raise invalid(f"Incompatible collations: '{others[0]}' and '{first}'", Condition.TYPE_MISMATCH)
    return first


@cache
def _own_letters(collation: Collation) -> tuple[str, str]:
    """The letters that a locale folds in its own way, and a stand-in for each.

    Under `en-ci-ai`, ø is an o though it has no accent to strip, so it becomes one. Under `es-ci-ai`, ñ is no n, so it
    and Ñ become a private-use character, which stripping leaves alone.
    """
    letter = sql.column("letter")
    folded = collation.folded_in_any_locale(letter)
    query = sql.template(
        "SELECT $1, $2, $3, $4 FROM (SELECT unnest(string_split($5, '')) AS letter) ORDER BY letter",
        *(letter, collation.key(letter), folded, collation.key(folded), _LATIN_GREEK_CYRILLIC),
    )
    with duckdb.connect() as connection:
        rows = connection.execute(sql.render(query)).fetchall()
    stand_ins: dict[str, str] = {}
    for each, key, usual, usual_key in rows:
        stand_ins.setdefault(key, usual if usual_key == key else chr(_PRIVATE_USE + ord(each)))
    own = {each: stand_ins[key] for each, key, usual, _ in rows if stand_ins[key] != usual}
    return "".join(own), "".join(own.values())


@cache
def _locales() -> frozenset[str]:
    with duckdb.connect() as connection:
        names = frozenset(name for (name,) in connection.execute("PRAGMA collations").fetchall())
    return names - {"nocase", "noaccent", "nfc"}
