"""Every chain of rules whose order matters, and that order.

Most definitions are keyed by a name, so it makes no difference which module is imported first. The rules of a chain
compete: each may return None to decline, and the first that does not has the last word. They are listed here by their
functions' names, and a rule that is not listed cannot be added.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

WHOLE_STATEMENTS = ("parse_anonymous_procedure", "parse_chain", "parse_catalog_query")
"""Parsers that see every statement, before the parser of its first words."""

SPECIAL_STATEMENTS = (
    "parse_declare_cursor",  # PostgreSQL's DECLARE, before that of a block
    "parse_block",  # before the BEGIN of a transaction
    "parse_set_setting",  # PostgreSQL's SET, before that of a variable
    "parse_copy_into_location",
    # These come before the ALTER that all objects share.
    "parse_table_rename",
    "parse_stage_refresh",
    "parse_external_files",
    "parse_git_fetch",
    "parse_pipe_refresh",
    "parse_dynamic_table_refresh",
    "parse_deploy",
    "parse_set_sign_in_policy",
)
"""Parsers that are tried before the general one for the same first words."""

SPECIAL_EXPRESSIONS = (
    # + and -: a larger shape comes before the shapes within it.
    "bind_weeks_between",
    "bind_multiple_of_interval",
    "bind_interval_arithmetic",
    # Casts
    "bind_typed_array",
    "bind_cast_to_mapped_timestamp",
    "bind_postgres_cast",
    # Comparisons: ANY of a subquery, before ANY of an array.
    "bind_quantified",
    "bind_membership",
    # IN
    "bind_in_subquery",
    "bind_in_bound_text",
    # Calls
    "bind_namesake_of_postgres_function",
    "bind_fine_seconds",
    # Each of these is the only special case of its node.
    "bind_call_by_identifier",
    "bind_negative_literal",
    "bind_nextval",
    "bind_qualified_call",
    "bind_slice",
)
"""Binder rules that are tried before the general one for the same type of node."""

SPECIAL_SOURCES = (
    "read_new_rows",
    "add_behind_boundary",
    "add_staged_files",
    "earlier_result",
    "add_directory",
    "read_history",
)
"""Items of FROM that are more than a name, a subquery or a call. Time Travel is last, as it takes any AT."""

LATERAL_JOINS = ("join_next_values", "join_members", "join_by_partitions")
"""Joins to a table function that rewrite the query to their left."""

USER_TABLE_FUNCTIONS = ("call_table_function", "rows_of_procedure")
"""In FROM, a function hides a procedure of the same name."""

Rule = TypeVar("Rule", bound=Callable[..., Any])


class RuleChain(Generic[Rule]):
    """Rules in the order of one of the lists above, and then at most one general rule."""

    def __init__(self, order: Sequence[str]) -> None:
        self._order = order
        self._listed: list[Rule] = []
        self._general: list[Rule] = []

    def add(self, rule: Rule) -> None:
        if rule.__name__ not in self._order:
            raise ValueError(f"Give {rule.__name__} its place in {__name__}")
        self._listed = sorted([*self._listed, rule], key=lambda each: self._order.index(each.__name__))

    def set_general(self, rule: Rule) -> None:
        if self._general:
            raise ValueError(f"{rule.__name__} competes with {self._general[0].__name__}: make one a special case")
        self._general = [rule]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._listed + self._general)
