"""Which policies protect a table or view: those that are set on it, and the masks that its tags carry."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Self

from msgspec import Struct

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.model.objects import AttachedPolicy, CatalogObject, Column, Table, View
from snowpond.engine.model.policies import MaskingPolicy, Policy


class PolicyStatus(StrEnum):
    """As POLICY_REFERENCES shows it."""

    ACTIVE = "ACTIVE"
    AMBIGUOUS = "MULTIPLE_MASKING_POLICY_ASSIGNED_TO_THE_COLUMN"
    ARGUMENT_MISSING = "COLUMN_IS_MISSING_FOR_SECONDARY_ARG"
    ARGUMENT_MISMATCH = "COLUMN_DATATYPE_MISMATCH_FOR_SECONDARY_ARG"


class PolicyUse(Struct, frozen=True):
    policy: Policy
    columns: tuple[str, ...]
    """The names of its arguments. A masking policy masks the first."""
    tag: CatalogObject | None = None
    """The tag that brought it, if it is not set directly."""
    status: PolicyStatus = PolicyStatus.ACTIVE


class Protection(Struct, frozen=True):
    relation: Table | View
    row_access: PolicyUse | None
    masks: Mapping[str, Sequence[PolicyUse]]
    """By the masked column's name. A column has several only if its tags disagree."""
    dangling: Sequence[AttachedPolicy]
    """Those whose policy was dropped while the table itself was."""

    @classmethod
    def of(cls, catalog: Catalog, relation: Table | View) -> Self:
        row_access, masks, dangling = None, dict[str, Sequence[PolicyUse]](), []
        for each in relation.policies:
            if (policy := catalog.live(Policy, each.policy)) is None:
                dangling.append(each)
            elif isinstance(policy, MaskingPolicy):
                masks[each.columns[0]] = [PolicyUse(policy, each.columns)]
            else:
                row_access = PolicyUse(policy, each.columns)
        inherited = [tag for holder in catalog.lineage(relation) for tag in holder.tags if relation.LISTED]
        for column in relation.visible_columns:
            tags = [] if column.name in masks else [*column.tags, *inherited]
            if tags and (uses := _masks_of_tags(catalog, relation, column, tags)):
                masks[column.name] = uses
        return cls(relation, row_access, masks, dangling)

    def __bool__(self) -> bool:
        return bool(self.row_access or self.masks or self.dangling)

    @property
    def uses(self) -> Iterator[PolicyUse]:
        if self.row_access:
            yield self.row_access
        for uses in self.masks.values():
            yield from uses

    def check_arguments(self) -> None:
        """A column may be an argument of only one kind of policy, and a masked one of no other policy."""
        filtered = self.row_access.columns if self.row_access else ()
        conditional = [name for uses in self.masks.values() for name in uses[0].columns[1:]]
        for name in (*filtered, *conditional):
            if name in self.masks and not self.masks[name][0].policy.exempts_other_policies:
                raise SqlError(
                    f"Column '{name}' cannot be used as policy argument because it is masked by another policy.",
                    Condition.WRONG_STATE,
                    hint="A masking policy with EXEMPT_OTHER_POLICIES = TRUE allows it.",
                )
            if name in filtered and name in conditional:
                message = f"Column '{name}' cannot be an argument of both a row access policy and a masking policy."
                raise invalid(message, Condition.WRONG_STATE)


def masks_on_tag(catalog: Catalog, tag: CatalogObject) -> list[MaskingPolicy]:
    return [policy for each in tag.policies if (policy := catalog.live(MaskingPolicy, each.policy))]


def _masks_of_tags(catalog: Catalog, relation: Table | View, column: Column, tag_ids: Sequence[int]) -> list[PolicyUse]:
    tags = filter(None, (catalog.live(CatalogObject, tag_id) for tag_id in reversed(tag_ids)))
    fitting = {
        policy.id: (policy, tag)
        for tag in tags
        for policy in masks_on_tag(catalog, tag)
        if policy.returns.kind is column.type.kind
    }
    return [
        PolicyUse(
            policy,
            (column.name, *(argument.name for argument in policy.arguments[1:])),
            tag,
            PolicyStatus.AMBIGUOUS if len(fitting) > 1 else _status_of_conditions(policy, relation),
        )
        for policy, tag in fitting.values()
    ]


def _status_of_conditions(policy: MaskingPolicy, relation: Table | View) -> PolicyStatus:
    """A tag has no USING, so the policy's further arguments find their columns by name."""
    kinds = {column.name: column.type.kind for column in relation.visible_columns}
    for argument in policy.arguments[1:]:
        if argument.name not in kinds:
            return PolicyStatus.ARGUMENT_MISSING
        if kinds[argument.name] is not argument.type.kind:
            return PolicyStatus.ARGUMENT_MISMATCH
    return PolicyStatus.ACTIVE
