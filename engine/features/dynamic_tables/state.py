"""What a dynamic table's rows were computed from, which decides what its next refresh has to do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from snowpond.engine.base.data import replace
from snowpond.engine.features.streams.history_retention import VERSIONS_NEEDED
from snowpond.engine.features.time_travel.stream import longest_unread
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal


@dataclass(frozen=True)
class Lineage:
    """What Snowflake reinitializes a table for. Unlike a fingerprint, it does not depend on how SQL is translated."""

    digest: str
    """Of the query's text and refresh mode, and of the tables, views and functions that it reads."""
    base_columns: Mapping[int, Mapping[str, int]]
    """For each input that is not a dynamic table, the id of each column by its name."""
    frozen_where: str | None


@dataclass(frozen=True)
class RefreshState:
    """The last successful refresh of a table. It commits with the rows."""

    data_timestamp: datetime
    versions: Mapping[int, int]
    """Of each table that the query read."""
    fingerprint: str
    """Of the bound query. With another, the whole result has to be computed again."""
    refresh_id: str
    lineage: Lineage | None = None
    """None in a store that an earlier release wrote."""
    policy_inputs: str = ""
    """A digest of what the policies on its inputs decided by."""
    reads_nanoseconds: bool = False
    """A refresh has met a text with nanoseconds, so the query is bound for them."""

    def outdated(self) -> "RefreshState":
        """The same, for rows that no incremental refresh may build on."""
        return replace(self, fingerprint="", lineage=Lineage("", {}, None))


def refresh_states(engine: Engine) -> Journal[RefreshState]:
    """By the id of the table. One that was never filled has none."""
    return engine.store.journal("dynamic_table_contents", RefreshState)


def _versions_needed_by_refreshes(engine: Engine) -> Iterator[tuple[int, int]]:
    now = engine.clock.now()
    for state in refresh_states(engine).values():
        for table_id, version in state.versions.items():
            table = engine.catalog.get(table_id)
            if table and now <= state.data_timestamp + longest_unread(engine.catalog, table):
                yield table_id, version


def _forget_state(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    return [refresh_states(engine).remove(target.id)] if refresh_states(engine).get(target.id) else []


VERSIONS_NEEDED.append(_versions_needed_by_refreshes)
lifetimes.ON_ERASE.append(_forget_state)
