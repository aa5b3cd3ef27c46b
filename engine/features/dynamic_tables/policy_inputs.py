"""What the policies on a dynamic table's inputs decide by.

The delta rules take a policy to be a function of its row. That holds only while the roles, the clock and the mapping
tables that it reads stay as they were. When one differs, the refresh computes the whole result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

from sqlglot import exp

from snowpond.engine.catalog.protection import Protection
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.policy_bodies import is_policy_body
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.binds import NO_BINDS
from snowpond.engine.model.objects import Table, View
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session


@dataclass(frozen=True)
class PolicyInputs:
    definitions: Sequence[str]
    """Of the policies, and of what they read. Snowflake reinitializes a table when one changes."""
    parameters: Sequence[str]
    tables: Sequence[int]

    @classmethod
    def of(cls, rows: Tree, context: Context) -> Self:
        relations = (each for each in context.objects_read.values() if isinstance(each, Table | View))
        uses = (use for each in relations for use in Protection.of(context.catalog, each).uses)
        read = [each.target for each in context.requirements if each.in_policy]
        definitions = {f"{use.policy.id} {use.policy.body}" for use in uses}
        definitions |= {f"{each.id} {each.body if isinstance(each, UserFunction) else ''}" for each in read}
        bodies = (without_callouts(node, volatile_too=True) for node in rows.walk() if is_policy_body(node))
        parameters = {hole.name for body in bodies for hole in body.find_all(exp.Placeholder)}
        return cls(sorted(definitions), sorted(parameters), sorted({t.id for t in read if isinstance(t, Table)}))

    def digest(self, session: Session, plan: Plan[Any]) -> str:
        """Of their present values. It is empty where there are no policies."""
        if not self.definitions:
            return ""
        values = [plan.providers[name](session, NO_BINDS) for name in self.parameters]
        versions = [session.engine.store.head(table_id) for table_id in self.tables]
        return sha256(repr((self.definitions, values, versions)).encode()).hexdigest()
