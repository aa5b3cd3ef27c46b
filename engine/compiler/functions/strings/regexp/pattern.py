"""Snowflake's regular expressions, as RE2 takes them: DuckDB's own, or Python's binding for the longest match."""

from dataclasses import dataclass

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.functions.strings.regexp import analysis, longest
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql

_NOTHING = r"[^\s\S]"


@dataclass(frozen=True)
class Pattern:
    call: Call
    written: BoundExpr
    flags: str
    extracts: bool

    @classmethod
    def of(cls, call: Call, written: BoundExpr, parameters: BoundExpr) -> "Pattern":
        letters = call.constant(parameters)
        if letters is None:
            return cls(call, parameters, "", False)
        if unknown := sorted(set(letters) - set("cimes")):
            raise invalid(
                f"Invalid parameter value: {letters}. Reason: '{unknown[0]}' is unknown", Condition.INVALID_ARGUMENT
            )
        if isinstance(written.literal, str) and "(?" in analysis.tokens(written.literal):
            raise invalid(
                f"Invalid regular expression: '{written.literal}', no argument for repetition operator: ?",
                Condition.INVALID_REGEX,
            )
        flags = ("i" if letters.rfind("i") > letters.rfind("c") else "") + "".join(f for f in "ms" if f in letters)
        return cls(call, written, flags, "e" in letters)

    @property
    def whole(self) -> sql.Tree:
        """To match all of a subject."""
        return self._flagged(self.written.tree)

    def extract_all(self, text: sql.Tree, group: sql.Tree | int = 0) -> sql.Tree:
        """A list of that group of each match."""
        return self._search("regexp_extract_all", text, group)

    def replace(self, text: sql.Tree, replacement: sql.Tree | str, *, only_first: bool = False) -> sql.Tree:
        return self._search("regexp_replace", text, replacement, "c" if only_first else "g")

    def group(self, number: BoundExpr | None) -> sql.Tree:
        """The group to extract, or NULL if there is no such group. 0 is the whole match."""
        if number is None and not self.extracts:
            return sql.literal(0)
        text = self.written.literal
        count = (
            _group_count.function(text) if isinstance(text, str) else self.call.python(_group_count, self.written.tree)
        )
        if number is None:
            return sql.call("least", count, 1)
        return sql.template("CAST(CASE WHEN $1 BETWEEN 0 AND $2 THEN $1 END AS INT)", number.tree, count)

    def before_group(self, number: int) -> "Pattern":
        """The same pattern, with a new first group for all that precedes the given one."""
        tokens = [*analysis.tokens(self.call.constant(self.written) or ""), ""]
        starts = [index for index, token in enumerate(tokens) if token == "("]
        start, depths = (
            starts[number - 1],
            [tokens[:end].count("(") - tokens[:end].count(")") for end in range(len(tokens))],
        )
        following = next((tokens[end] for end in range(start + 1, len(tokens)) if not depths[end]), "")
        is_one_of_several = any(token == "|" and not depth for token, depth in zip(tokens, depths, strict=True))
        if depths[start] or is_one_of_several or following[:1] in ("*", "+", "?", "{"):
            raise unsupported(f"{self.call.name} of a group that is nested, repeated or in an alternative")
        written = literal("".join(["(", *tokens[:start], ")", *tokens[start:]]))
        return Pattern(self.call, written, self.flags, self.extracts)

    def _search(self, function: str, text: sql.Tree, *others: sql.Tree | sql.Constant) -> sql.Tree:
        """DuckDB's faster function wherever it finds the longest match. An empty pattern finds nothing."""
        written = self.written.literal
        if isinstance(written, str):
            if any(analysis.is_quantifier(token) and token[1:].endswith("?") for token in analysis.tokens(written)):
                raise unsupported(f"The non-greedy quantifier in '{written}'", "Snowflake has none either.")
            arguments = (text, self._flagged(sql.literal(written or _NOTHING)), *others)
            if analysis.first_match_is_longest(written, self.flags):
                return sql.call(function, *arguments)
            return self.call.python(longest.IN_PLACE_OF[function], *arguments)
        pattern = sql.template("CASE $1 WHEN '' THEN $2 ELSE $1 END", self.written.tree, _NOTHING)
        arguments = (text, self._flagged(pattern), *others)
        return sql.template(
            "CASE WHEN regexp_matches($1, $2) THEN $3 ELSE $4 END",
            self.written.tree,
            analysis.MAY_CHOOSE,
            self.call.python(longest.IN_PLACE_OF[function], *arguments),
            sql.call(function, *arguments),
        )

    def _flagged(self, tree: sql.Tree) -> sql.Tree:
        return sql.template("$1 || $2", f"(?{self.flags})", tree) if self.flags else tree


@callback("VARCHAR", returns="INTEGER")
def _group_count(pattern: str) -> int:
    return analysis.tokens(pattern).count("(")
