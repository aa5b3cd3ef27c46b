"""An association puts a data metric function on some columns of a table or view, with expectations of its value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import uuid4

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.commands.objects.cloning import Cloning, finish_clone
from snowpond.engine.features.data_metrics.calls import Metric
from snowpond.engine.features.data_metrics.function import DataMetricFunction
from snowpond.engine.features.data_metrics.system import SYSTEM_METRICS
from snowpond.engine.model.identity import SYSTEM_USER, Authority, Principal
from snowpond.engine.model.objects import CatalogObject, Column, Relation, Table, View
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.rights import owner_of
from snowpond.engine.storage.journal import Edit

SCHEDULE, ON_CHANGES = "DATA_METRIC_SCHEDULE", "TRIGGER_ON_CHANGES"
EXECUTE = "EXECUTE DATA METRIC FUNCTION"


@dataclass(frozen=True)
class Expectation:
    id: int
    name: str
    expression: str
    """A condition on VALUE, as it was typed."""


@dataclass(frozen=True)
class Lambda:
    parameter: str
    body: str
    """As it was typed."""


@dataclass(frozen=True)
class ColumnList:
    """Some columns of a relation. A table's are known by id, so they may be renamed. The others follow a query."""

    relation: int
    keys: tuple[int | str, ...]

    @classmethod
    def of(cls, relation: Table | View, columns: Sequence[Column]) -> Self:
        return cls(relation.id, tuple(column.id if type(relation) is Table else column.name for column in columns))

    def found_in(self, relation: Table | View) -> list[Column] | None:
        """None if one of them has been dropped."""
        known = {key: column for column in relation.visible_columns for key in (column.id, column.name)}
        return [known[key] for key in self.keys] if all(key in known for key in self.keys) else None


class Association(CatalogObject, frozen=True, kw_only=True):
    """A part of its table, with which it is cloned and dropped. Its name is what Snowflake calls the reference id."""

    KIND = "DATA METRIC ASSOCIATION"
    LISTED = False

    metric: int | str
    """The id of a user's function, or the name of one of Snowflake's."""
    arguments: tuple[ColumnList, ...]
    """The first is of the table itself."""
    condition: Lambda | None = None
    """That of ACCEPTED_VALUES."""
    expectations: tuple[Expectation, ...] = ()
    role: str | None = None
    """EXECUTE AS ROLE. Without it, the function runs as the table's owner."""
    suspended: bool = False
    created_version: int

    def find_metric(self, catalog: Catalog) -> Metric | None:
        if isinstance(self.metric, str):
            return SYSTEM_METRICS[self.metric]
        return catalog.live(DataMetricFunction, self.metric)

    def relation(self, catalog: Catalog) -> Table | View:
        found = catalog.get(self.parent)
        assert isinstance(found, Table | View)
        return found

    def find_arguments(self, catalog: Catalog) -> list[tuple[Table | View, list[Column]]] | None:
        """None if a column, or the second table, has been dropped."""
        found = []
        for each in self.arguments:
            relation = catalog.live(Relation, each.relation)
            if not isinstance(relation, Table | View) or (columns := each.found_in(relation)) is None:
                return None
            found.append((relation, columns))
        return found

    def columns(self, catalog: Catalog) -> list[Column]:
        return [column for _, columns in self.find_arguments(catalog) or () for column in columns]

    def principal(self, catalog: Catalog) -> Principal:
        if self.role:
            return Principal(SYSTEM_USER, self.role, authority=Authority.OWNER)
        return owner_of(catalog, self.relation(catalog), SYSTEM_USER)

    def schedule(self, catalog: Catalog) -> str:
        """Empty if the table's functions are all suspended."""
        return str(catalog.parameter(self.relation(catalog), SCHEDULE))

    def redirected(self, new_ids: Mapping[int, int], version: int) -> Self:
        """For a copy of its table, with the copies of what it refers to."""
        return replace(
            self,
            name=str(uuid4()),
            metric=self.metric if isinstance(self.metric, str) else new_ids.get(self.metric, self.metric),
            arguments=tuple(
                replace(each, relation=new_ids.get(each.relation, each.relation)) for each in self.arguments
            ),
            created_version=version,
        )


@finish_clone.register
def _clone(clone: Association, original: CatalogObject, cloning: Cloning) -> Association:
    return clone.redirected(cloning.new_ids, cloning.session.engine.store.next_version())


def _refuse_drop_in_use(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    if isinstance(target, DataMetricFunction) and any(a.metric == target.id for a in engine.catalog.all(Association)):
        raise SqlError(
            f"Function {target.name} cannot be dropped/replaced as it is associated with one or more entities.",
            Condition.DEPENDENT_OBJECTS,
            hint="INFORMATION_SCHEMA.DATA_METRIC_FUNCTION_REFERENCES lists them.",
        )
    return ()


lifetimes.ON_DROP.append(_refuse_drop_in_use)
