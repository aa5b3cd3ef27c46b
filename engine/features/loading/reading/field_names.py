"""Finds a file's field by a column's name, for MATCH_BY_COLUMN_NAME."""

from collections import defaultdict
from collections.abc import Sequence

from snowpond.engine.base.errors import Condition, SqlError


class FieldNames:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._exact: defaultdict[str, list[int]] = defaultdict(list)
        self._in_upper_case: defaultdict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._exact[name].append(index)
            self._in_upper_case[name.upper()].append(index)

    def index_of(self, name: str, ignore_case: bool) -> int | None:
        """From 0. The exact name wins over one in another case, and two that match equally well are an error."""
        found = self._exact.get(name) or (self._in_upper_case.get(name.upper(), []) if ignore_case else [])
        if len(found) > 1:
            raise ambiguous(self._names[found[0]], self._names[found[1]])
        return found[0] if found else None


def ambiguous(one: str, other: str) -> SqlError:
    """For two fields of a file that would be taken for the same column."""
    hint = "Rename one of them" + ("." if one == other else ", or match names with their case.")
    return SqlError(f"Duplicate column names '{one}' and '{other}'", Condition.BAD_FILE_FORMAT, hint=hint)
