"""ALTER TAG ... SET and UNSET MASKING POLICY."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.catalog.protection import masks_on_tag
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.properties import Tag
from snowpond.engine.model.objects import AttachedPolicy
from snowpond.engine.model.policies import MaskingPolicy
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class ChangeTagMasks(altering.Action[Tag]):
    """A tag holds one masking policy for each type."""

    names: Sequence[Name]
    sets: bool
    force: bool

    global_privileges = ("APPLY MASKING POLICY",)

    @classmethod
    def parse(cls, reader: Reader) -> Self | None:
        if not (words := reader.accept("SET MASKING POLICY", "UNSET MASKING POLICY")):
            return None
        names, sets = [reader.name()], words == "SET MASKING POLICY"
        while reader.accept(", MASKING POLICY"):
            names.append(reader.name())
        return cls(names, sets, sets and bool(reader.accept("FORCE")))

    def authorize(self, session: Session, target: Tag) -> None:
        session.require(session.catalog.account, self.global_privileges[0])

    def apply(self, session: Session, target: Tag) -> None:
        by_type = {policy.returns.kind: policy.id for policy in masks_on_tag(session.catalog, target)}
        for policy in (session.lookup.get(MaskingPolicy, name) for name in self.names):
            kind = policy.returns.kind
            if not self.sets:
                if by_type.pop(kind, None) != policy.id:
                    raise invalid(f"Policy {policy.name} is not set on the tag {target.name}.", Condition.WRONG_STATE)
            elif kind in by_type and not self.force:
                message = f"The tag {target.name} already has a masking policy for the data type {kind}."
                raise SqlError(message, Condition.WRONG_STATE, hint="Add FORCE to replace it.")
            else:
                by_type[kind] = policy.id
        masks = (AttachedPolicy(policy_id, (), is_mask=True) for policy_id in by_type.values())
        altering.save(session, replace(target, policies=tuple(masks)))
