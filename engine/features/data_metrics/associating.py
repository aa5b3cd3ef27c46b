"""ADD, MODIFY and DROP DATA METRIC FUNCTION in ALTER, and WITH DATA METRIC FUNCTION in CREATE."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self
from uuid import uuid4

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import FLOAT
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.columns import column_named
from snowpond.engine.commands.objects.references import Reference
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.data_metrics.association import (
    EXECUTE,
    ON_CHANGES,
    SCHEDULE,
    Association,
    ColumnList,
    Expectation,
    Lambda,
)
from snowpond.engine.features.data_metrics.calls import Metric, choose_metric, get_metrics
from snowpond.engine.features.data_metrics.function import DataMetricFunction
from snowpond.engine.features.data_metrics.measuring import accepted, expectation_holds
from snowpond.engine.features.data_metrics.system import FRESHNESS, SystemMetric
from snowpond.engine.model.objects import Column, Role, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader

_LACKING = (
    *("WITHIN GROUP", "GROUP LIMIT", "FILTER"),
    *(f"{verb}{option}" for verb in ("", "SET ") for option in ("ANOMALY_DETECTION", "SENSITIVITY")),
    *("DATA_QUALITY_NOTIFICATION", "SET DATA_QUALITY_NOTIFICATION"),
)


@dataclass(frozen=True)
class MetricOn:
    """`function ON (column, ... [, TABLE(other(column, ...))] [, column -> condition])`."""

    function: Name
    columns: Sequence[Ident]
    second: tuple[Name, Sequence[Ident]] | None
    condition: Lambda | None

    @classmethod
    def read(cls, reader: Reader) -> Self:
        function, columns, second, condition = reader.name(), list[Ident](), None, None
        reader.expect("ON (")
        while not (reader.at(")") or second or condition) and (not columns or reader.accept(",")):
            if reader.accept("TABLE ("):
                second = reader.name(), reader.parenthesized(reader.identifier)
                reader.expect(")")
            elif reader.peek(1) == "->":
                parameter, _ = reader.identifier(), reader.advance()
                condition = Lambda(parameter.text, reader.source())
            else:
                columns.append(reader.identifier())
        reader.expect(")")
        return cls(function, columns, second, condition)

    def resolve(
        self, session: Session, relation: Table | View
    ) -> tuple[Metric, list[tuple[Table | View, list[Column]]]]:
        named = [(relation, self.columns)]
        if self.second:
            other = Reference(Table, self.second[0]).get(session.lookup)
            assert isinstance(other, Table | View)
            named.append((other, self.second[1]))
        arguments = [(table, [column_named(session, table, name) for name in names]) for table, names in named]
        kinds = [[column.type.kind for column in columns] for _, columns in arguments]
        return choose_metric(get_metrics(session.lookup, self.function), kinds), arguments

    def find(self, session: Session, relation: Table | View) -> Association | None:
        metric, arguments = self.resolve(session, relation)
        wanted = _key(metric), tuple(ColumnList.of(*each) for each in arguments)
        associations = session.catalog.children(relation.id, Association)
        return next((each for each in associations if (each.metric, each.arguments) == wanted), None)

    def get(self, session: Session, relation: Table | View) -> Association:
        if (found := self.find(session, relation)) is None:
            message = f"Data metric function {self.function} is not associated with these columns of {relation.name}"
            raise invalid(message, Condition.UNDEFINED_OBJECT)
        return found


@dataclass(frozen=True)
class NewAssociation:
    on: MetricOn
    role: Name | None
    expectations: Sequence[tuple[str, str]]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        on, role, expectations = MetricOn.read(reader), None, list[tuple[str, str]]()
        while clause := reader.accept("EXECUTE AS ROLE", "EXPECTATION", *_LACKING):
            if clause == "EXECUTE AS ROLE":
                role = reader.name()
            elif clause == "EXPECTATION":
                expectations += _read_expectations(reader)
            else:
                raise unsupported(f"{clause} for a data metric function")
        return cls(on, role, expectations)

    def build(self, session: Session, relation: Table | View) -> Association:
        session.engine.features.load()  # CREATE TABLE does not wait for the scheduler, which is to run this
        session.require(session.catalog.account, EXECUTE)
        metric, arguments = self.on.resolve(session, relation)
        if isinstance(metric, DataMetricFunction):
            session.require(metric, Privilege.USAGE)
        if (isinstance(metric, SystemMetric) and metric.has_condition) != (self.on.condition is not None):
            raise invalid("Only ACCEPTED_VALUES and its percentage take a lambda after the column, and they need one")
        if self.on.condition:
            accepted(self.on.condition, _unknown(arguments[0][1][0]), Context(session))
        if metric is FRESHNESS and isinstance(relation, View) and not self.on.columns:
            raise invalid("On a view, FRESHNESS needs a column", Condition.INVALID_ARGUMENT)
        for other, _ in arguments[1:]:
            session.require(other, Privilege.SELECT)
        association = Association(
            id=session.catalog.new_id(),
            parent=relation.id,
            name=str(uuid4()),
            created_on=session.engine.clock.now(),
            created_version=session.engine.store.next_version(),
            metric=_key(metric),
            arguments=tuple(ColumnList.of(*each) for each in arguments),
            condition=self.on.condition,
            role=_held_role(session, self.role) if self.role else None,
        )
        return _adding(session, association, self.expectations)


def read_with_clause(reader: Reader) -> list[NewAssociation]:
    """Those of a CREATE, if WITH DATA METRIC FUNCTION is next."""
    if not reader.accept("WITH DATA METRIC FUNCTION"):
        return []
    return (reader.parenthesized if reader.at("(") else reader.listed)(lambda: NewAssociation.read(reader))


def associate(session: Session, relation: Table | View, new: Sequence[NewAssociation]) -> list[Edit]:
    """The edits that add these to the relation, which need not be in the catalog yet."""
    if isinstance(relation, View) and relation.parameters.get(SCHEDULE) == ON_CHANGES:
        raise invalid(f"{ON_CHANGES} cannot be the schedule of a view", Condition.INVALID_ARGUMENT)
    added = [each.build(session, relation) for each in new]
    taken = [(each.metric, each.arguments) for each in session.catalog.children(relation.id, Association)]
    for each, written in zip(added, new, strict=True):
        if (each.metric, each.arguments) in taken:
            message = f"Data metric function {written.on.function} is already associated with these columns"
            raise invalid(message, Condition.DUPLICATE_OBJECT)
        taken.append((each.metric, each.arguments))
    return [session.catalog.put(each) for each in added]


def copy_associations(session: Session, source: Table | View, table: Table) -> list[Edit]:
    """For CREATE TABLE ... LIKE, whose columns have the ids and names of the source's."""
    catalog, originals = session.catalog, session.catalog.children(source.id, Association)
    copies = (each.redirected({source.id: table.id}, table.created_version) for each in originals)
    return [catalog.put(replace(c, id=catalog.new_id(), parent=table.id, created_on=table.created_on)) for c in copies]


@dataclass(frozen=True)
class AddMetrics(altering.Action[Table | View]):
    new: Sequence[NewAssociation]

    def privilege(self, target: Table | View) -> str:
        return Privilege.SELECT if all(each.role for each in self.new) else Privilege.OWNERSHIP

    def apply(self, session: Session, target: Table | View) -> None:
        session.engine.store.save(*associate(session, target, self.new))


Change = Callable[[Session, Association], Association | None]


@dataclass(frozen=True)
class ChangeMetrics(altering.Action[Table | View]):
    changes: Sequence[tuple[MetricOn, Change]]
    """A change that gives None drops the association."""

    def authorize(self, session: Session, target: Table | View) -> None:
        """The role that an association runs as may change it."""
        roles = [on.get(session, target).role for on, _ in self.changes]
        if not all(role and session.rights.has_role(role) for role in roles):
            super().authorize(session, target)

    def apply(self, session: Session, target: Table | View) -> None:
        catalog, edits = session.catalog, list[Edit]()
        for on, change in self.changes:
            old = on.get(session, target)
            new = change(session, old)
            edits += [catalog.put(replace(new, altered_on=session.engine.clock.now()))] if new else catalog.remove(old)
        session.engine.store.save(*edits)


class SetSchedule(altering.ChangeOptions[Table | View]):
    """Where DATA_METRIC_SCHEDULE is all that the statement sets, the role need not own the table."""

    def authorize(self, session: Session, target: Table | View) -> None:
        if not session.rights.holds(session.catalog.account, EXECUTE):
            super().authorize(session, target)

    def apply(self, session: Session, target: Table | View) -> None:
        changed = self.changed(session, target)
        altering.save(session, changed, also=associate(session, changed, ()))


def data_metrics(reader: Reader) -> altering.Action[Table | View] | None:
    """Parses an action of ALTER TABLE, VIEW or DYNAMIC TABLE."""
    if reader.at(f"SET {SCHEDULE}", f"UNSET {SCHEDULE}"):
        action = SetSchedule.parse(reader)
        return action if action and {*action.options.values, *action.unset} == {SCHEDULE} else None
    match reader.accept(*(f"{verb} DATA METRIC FUNCTION" for verb in ("ADD", "DROP", "MODIFY"))):
        case "ADD DATA METRIC FUNCTION":
            return AddMetrics(reader.listed(lambda: NewAssociation.read(reader)))
        case "DROP DATA METRIC FUNCTION":
            return ChangeMetrics(reader.listed(lambda: (MetricOn.read(reader), lambda session, old: None)))
        case "MODIFY DATA METRIC FUNCTION":
            return ChangeMetrics(reader.listed(lambda: (MetricOn.read(reader), _read_change(reader))))
    return None


def _read_change(reader: Reader) -> Change:
    clause = reader.expect("SUSPEND", "RESUME", "ADD EXPECTATION", "MODIFY EXPECTATION", "DROP EXPECTATION", *_LACKING)
    if clause in _LACKING:
        raise unsupported(f"{clause} for a data metric function")
    if clause in ("SUSPEND", "RESUME"):
        return lambda session, old: replace(old, suspended=clause == "SUSPEND")
    if clause == "DROP EXPECTATION":
        names = [name.text for name in reader.listed(reader.identifier)]
        return lambda session, old: _without(old, names)
    written = _read_expectations(reader)
    replaced = [name for name, _ in written if clause == "MODIFY EXPECTATION"]
    return lambda session, old: _adding(session, _without(old, replaced), written)


def _read_expectations(reader: Reader) -> list[tuple[str, str]]:
    """Names and conditions. After a comma, a name without a parenthesis starts the next function."""
    found: list[tuple[str, str]] = []
    while not found or (reader.peek(2) == "(" and reader.accept(",")):
        name = reader.identifier().text
        reader.expect("(")
        found.append((name, reader.source()))
        reader.expect(")")
    return found


def _adding(session: Session, association: Association, written: Sequence[tuple[str, str]]) -> Association:
    for name, expression in written:
        if any(each.name == name for each in association.expectations):
            raise invalid(f"Expectation '{name}' already exists", Condition.DUPLICATE_OBJECT)
        expectation = Expectation(session.catalog.new_id(), name, expression)
        expectation_holds(expectation, BoundExpr(sql.cast(exp.Null(), FLOAT), FLOAT), Context(session))
        association = replace(association, expectations=(*association.expectations, expectation))
    return association


def _without(association: Association, names: Sequence[str]) -> Association:
    for name in set(names) - {each.name for each in association.expectations}:
        raise invalid(f"Expectation '{name}' does not exist", Condition.UNDEFINED_OBJECT)
    return replace(association, expectations=tuple(each for each in association.expectations if each.name not in names))


def _held_role(session: Session, name: Name) -> str:
    role, rights = session.lookup.get(Role, name), session.rights
    if not (rights.needs_no_grants or rights.has_role(role.name)):
        raise invalid(f"Insufficient privileges to operate on role '{role.name}'.", Condition.ACCESS_DENIED)
    return role.name


def _key(metric: Metric) -> int | str:
    return metric.name if isinstance(metric, SystemMetric) else metric.id


def _unknown(column: Column) -> BoundExpr:
    return BoundExpr(sql.cast(exp.Null(), column.type), column.type)
