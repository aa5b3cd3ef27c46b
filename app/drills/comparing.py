"""Compares the tables of two trials.

A retry writes other load times, ids and UUIDs, and a pipeline may copy or derive from those in any language. So they
are found by experiment, and not from the SQL: a *control* is an undisturbed trial that starts later and whose sequences
skip numbers. A column that differs in a control is left out.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from snowpond.drills.trials import TableRows, Trial
from snowpond.engine.model.results import Row
from snowpond.engine.syntax.names import Name, spelled
from snowpond.errors import Error

Part: TypeAlias = tuple[str, str | None]
"""A table's full name, with one of its columns or with None for all of it."""
Cells: TypeAlias = tuple[str | None, ...]


@dataclass(frozen=True)
class Difference:
    table: str
    columns: tuple[str, ...]
    missing: tuple[Cells, ...]
    extra: tuple[Cells, ...]


def differences(expected: Trial, found: Trial, left_out: Collection[Part]) -> Iterator[Difference]:
    for name in sorted(expected.tables.keys() | found.tables.keys()):
        if (name, None) not in left_out:
            before, after = (trial.tables.get(name, TableRows()) for trial in (expected, found))
            columns = tuple(c for c in dict.fromkeys([*before.columns, *after.columns]) if (name, c) not in left_out)
            wanted, got = _counted(before, columns), _counted(after, columns)
            if wanted != got:
                yield Difference(name, columns, _in_order(wanted - got), _in_order(got - wanted))


def varying_parts(expected: Trial, control: Trial, *, is_delayed: bool) -> Iterator[Part]:
    """A delay may change which rows a filter on the time lets through. Then the table tells nothing of its columns."""
    for name, before in expected.tables.items():
        after = control.tables.get(name, TableRows())
        if len(before.rows) == len(after.rows):
            yield from ((name, each) for each in before.columns if _counted(before, [each]) != _counted(after, [each]))
        elif not is_delayed:
            yield name, None
    if not is_delayed:
        yield from ((name, None) for name in control.tables.keys() - expected.tables.keys())


def parts_named(names: Iterable[str], tables: Mapping[str, TableRows]) -> set[Part]:
    """For `--ignore`. A name may leave out the database and schema, and is in any letter case."""
    parts: list[Part] = [(name, column) for name, table in tables.items() for column in (None, *table.columns)]
    found: set[Part] = set()
    for name in names:
        wanted = _folded(name)
        matches = {part for part in parts if _folded(part_name(part))[-len(wanted) :] == wanted}
        if not (matches := {part for part in matches if part[1] is None or len(wanted) > 1}):
            raise Error(f"There is no table or column '{name}' to ignore", hint="Give TABLE, or TABLE.COLUMN.")
        found |= matches
    return found


def part_name(part: Part) -> str:
    table, column = part
    return table if column is None else f"{table}.{spelled(column)}"


def _folded(name: str) -> list[str]:
    return [part.text.upper() for part in Name.parse(name).parts]


def _counted(table: TableRows, columns: Sequence[str]) -> Counter[Cells]:
    places = [table.columns.index(each) if each in table.columns else None for each in columns]
    return Counter(tuple(_cell(row, place) for place in places) for row in table.rows)


def _cell(row: Row, place: int | None) -> str | None:
    """The last digits of a float depend on the order in which it was summed."""
    value = None if place is None else row[place]
    return None if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _in_order(rows: Counter[Cells]) -> tuple[Cells, ...]:
    return tuple(sorted(rows.elements(), key=lambda cells: [(len(cell or ""), cell or "") for cell in cells]))
