"""Writes functions.md from the function table. Run it after adding a function."""

import textwrap
from collections import defaultdict
from pathlib import Path

from snowpond.engine.base.definitions import load_definitions
from snowpond.engine.compiler.binder.function_reference import categories, category_of
from snowpond.engine.compiler.binder.function_table import FUNCTIONS
from snowpond.engine.compiler.binder.table_functions import TABLE_FUNCTIONS

PAGE = Path(__file__).with_name("functions.md")
_OTHER = "Other spellings, and functions for PostgreSQL's clients"
_INTRODUCTION = """\
# Functions

<!-- Written by docs/list_functions.py. -->

{count} scalar, aggregate and window functions work, counting aliases. They take the arguments that Snowflake's
reference describes; [differences.md](differences.md) has the exceptions. Any other function in that reference is
refused by name, with SQLSTATE 0A000. A name that ends in `*` stands for the rest of its family.
The functions of `SNOWFLAKE.CORE` that work are in [data-quality.md](data-quality.md)."""


def implemented() -> list[str]:
    for package in ("engine", "scheduler", "proxy"):
        load_definitions(f"snowpond.{package}")
    # The table also has operators, and syntax under names that no one can call.
    return sorted(name for name in FUNCTIONS if name[0].isalpha() and " " not in name)


def page() -> str:
    names, working = implemented(), defaultdict(list)
    for name in names:
        working[category_of(name) or _OTHER].append(name)
    paragraphs = [_INTRODUCTION.format(count=len(names))]
    for category, listed in {**categories(), _OTHER: []}.items():
        refused = [name for name in listed if name not in FUNCTIONS]
        paragraphs += [f"## {category}", _listing("", working[category]), _listing("Refused: ", refused)]
    paragraphs += ["## Table functions", _listing("", sorted(TABLE_FUNCTIONS))]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _listing(label: str, names: list[str]) -> str:
    return textwrap.fill(label + ", ".join(f"`{name}`" for name in names), 120) if names else ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
