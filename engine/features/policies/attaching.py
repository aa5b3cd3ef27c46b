"""Setting policies on tables and views, and taking them off, in CREATE and in ALTER."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.columns import Tabular, column_named
from snowpond.engine.features.policies.materialized_views import refuse_beneath_materialized_view
from snowpond.engine.features.routines.overloads import are_kin
from snowpond.engine.model.objects import AttachedPolicy, Table, View
from snowpond.engine.model.policies import MaskingPolicy, Policy, RowAccessPolicy
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader


class PolicyChange(ABC):
    KIND: ClassVar[type[Policy]]

    @abstractmethod
    def made_to(self, session: Session, relation: Tabular) -> Tabular: ...


@dataclass(frozen=True)
class SetMask(PolicyChange):
    KIND = MaskingPolicy

    policy: Name
    column: Ident
    using: Sequence[Ident]
    force: bool = False

    @classmethod
    def read(cls, reader: Reader, column: Ident) -> Self:
        """What follows MASKING POLICY."""
        return cls(reader.name(), column, reader.parenthesized(reader.identifier) if reader.accept("USING") else ())

    def made_to(self, session: Session, relation: Tabular) -> Tabular:
        column = column_named(session, relation, self.column)
        if column.expression:
            raise invalid(f"A masking policy cannot be set on the virtual column {column.name}: mask what it reads")
        if _own_masks(relation, column.name) and not self.force:
            message = f"Specified column already attached to another masking policy: {column.name}."
            raise SqlError(message, Condition.WRONG_STATE, hint="Add FORCE to replace it.")
        relation = _without(session, relation, _own_masks(relation, column.name))
        new = _attachment(
            session, relation, session.lookup.get(MaskingPolicy, self.policy), self.using or [self.column]
        )
        if new.columns[0] != column.name:
            raise invalid(f"The first column of USING must be the masked one, {column.name}")
        return _with(session, relation, new)


@dataclass(frozen=True)
class UnsetMask(PolicyChange):
    KIND = MaskingPolicy

    column: Ident

    def made_to(self, session: Session, relation: Tabular) -> Tabular:
        return _without(session, relation, _own_masks(relation, column_named(session, relation, self.column).name))


@dataclass(frozen=True)
class AddRowAccessPolicy(PolicyChange):
    KIND = RowAccessPolicy

    policy: Name
    columns: Sequence[Ident]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        """What follows ROW ACCESS POLICY."""
        policy = reader.name()
        reader.expect("ON")
        return cls(policy, reader.parenthesized(reader.identifier))

    def made_to(self, session: Session, relation: Tabular) -> Tabular:
        policy = session.lookup.get(RowAccessPolicy, self.policy)
        if not all(each.is_mask for each in relation.policies):
            message = f"Object {relation.name} already has a ROW_ACCESS_POLICY. Only one is allowed at a time."
            raise invalid(message, Condition.WRONG_STATE)
        return _with(session, relation, _attachment(session, relation, policy, self.columns))


@dataclass(frozen=True)
class DropRowAccessPolicy(PolicyChange):
    KIND = RowAccessPolicy

    policy: Name | None
    """None for ALL."""

    def made_to(self, session: Session, relation: Tabular) -> Tabular:
        attached = [each for each in relation.policies if not each.is_mask]
        if self.policy and session.lookup.get(RowAccessPolicy, self.policy).id not in (a.policy for a in attached):
            raise invalid(f"Policy {self.policy} is not attached to {relation.name}.", Condition.WRONG_STATE)
        return _without(session, relation, attached)


def with_policies(session: Session, relation: Tabular, changes: Iterable[PolicyChange | None]) -> Tabular:
    for change in filter(None, changes):
        relation = change.made_to(session, relation)
    return relation


@dataclass(frozen=True)
class ChangePolicies(altering.Action[Table | View]):
    changes: Sequence[PolicyChange]

    @classmethod
    def parse(cls, reader: Reader) -> Self | None:
        is_on_columns = reader.accept("ALTER", "MODIFY")
        has_masks = is_on_columns and _changes_a_mask(reader)
        closing, changes = is_on_columns and reader.accept("("), list[PolicyChange]()
        while not changes or reader.accept(","):
            if (change := _read_column_change(reader) if is_on_columns else _read_row_change(reader)) is None:
                if has_masks:
                    hint = "Give the masking policies an ALTER of their own."
                    raise unsupported("SET or UNSET MASKING POLICY together with other changes of columns", hint)
                return None
            changes.append(change)
        return cls(changes) if not closing or reader.accept(")") else None

    @property
    def global_privileges(self) -> list[str]:
        return [f"APPLY {change.KIND.KIND}" for change in self.changes]

    def apply(self, session: Session, target: Table | View) -> None:
        changed = with_policies(session, target, self.changes)
        if set(changed.policies) - set(target.policies):
            refuse_beneath_materialized_view(session, target)
        altering.save(session, changed)


def without_column(table: Table, name: str) -> Table:
    """For DROP COLUMN. A column's own mask goes with it, and no other policy may need it."""
    kept = tuple(each for each in table.policies if each not in _own_masks(table, name))
    if any(name in each.columns for each in kept):
        raise invalid(f"Cannot drop column '{name}', which is an argument of a policy", Condition.DEPENDENT_OBJECTS)
    return replace(table, policies=kept)


def with_column_renamed(table: Table, old: str, new: str) -> Table:
    renamed = (replace(each, columns=tuple(new if c == old else c for c in each.columns)) for each in table.policies)
    return replace(table, policies=tuple(renamed))


def _changes_a_mask(reader: Reader) -> bool:
    """Whether any of the column changes that are still to be read sets or unsets a masking policy."""
    return ("MASKING", "POLICY") in pairwise(reader.words[reader.index :])


def _read_column_change(reader: Reader) -> PolicyChange | None:
    reader.accept("COLUMN")
    column = reader.identifier()
    if reader.accept("SET MASKING POLICY"):
        return replace(SetMask.read(reader, column), force=bool(reader.accept("FORCE")))
    return UnsetMask(column) if reader.accept("UNSET MASKING POLICY") else None


def _read_row_change(reader: Reader) -> PolicyChange | None:
    if reader.accept("ADD ROW ACCESS POLICY"):
        return AddRowAccessPolicy.read(reader)
    if reader.accept("DROP ROW ACCESS POLICY"):
        return DropRowAccessPolicy(reader.name())
    return DropRowAccessPolicy(None) if reader.accept("DROP ALL ROW ACCESS POLICIES") else None


def _own_masks(relation: Table | View, column: str) -> list[AttachedPolicy]:
    return [each for each in relation.policies if each.is_mask and each.columns[0] == column]


def _attachment(session: Session, relation: Table | View, policy: Policy, names: Sequence[Ident]) -> AttachedPolicy:
    session.require(policy, Privilege.APPLY)
    columns, is_mask = [column_named(session, relation, name) for name in names], isinstance(policy, MaskingPolicy)
    if len(columns) != len(policy.arguments):
        raise invalid(f"Policy {policy.name} takes {len(policy.arguments)} column(s), but got {len(columns)}")
    for place, (column, argument) in enumerate(zip(columns, policy.arguments, strict=True)):
        given, declared = column.type.kind, argument.type.kind
        if not (given is declared if is_mask and place == 0 else are_kin(given, declared)):
            message = f"Column '{column.name}' data type {column.type} does not match with policy data type"
            raise invalid(f"{message} {argument.type}.", Condition.TYPE_MISMATCH)
    return AttachedPolicy(policy.id, tuple(column.name for column in columns), is_mask)


def _with(session: Session, relation: Tabular, new: AttachedPolicy) -> Tabular:
    relation = replace(relation, policies=(*relation.policies, new))
    Protection.of(session.catalog, relation).check_arguments()
    return relation


def _without(session: Session, relation: Tabular, removed: Sequence[AttachedPolicy]) -> Tabular:
    for policy in filter(None, (session.catalog.live(Policy, each.policy) for each in removed)):
        session.require(policy, Privilege.APPLY)
    return replace(relation, policies=tuple(each for each in relation.policies if each not in removed))
