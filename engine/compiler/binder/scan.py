"""The one way to a relation's rows: FROM, the target of DML, streams, Time Travel and CLONE all call `scan`.

It records what the statement requires, and applies today's policies to the rows, whichever version they are of.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import invalid
from snowpond.engine.compiler.binder.policies import protected
from snowpond.engine.compiler.binder.relations import read_item, read_relation, read_table
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.table_scans import at_versions
from snowpond.engine.duck import sql
from snowpond.engine.model.objects import CatalogObject, Relation, Table, View
from snowpond.engine.model.privileges import Privilege, Requirement


@dataclass(frozen=True)
class CommittedRows:
    """A table or view, without the writes of the open transaction. Its past and its changes are made from this."""

    relation: Relation
    rows: BoundRelation
    beneath: Sequence[Requirement]
    """What a view reads."""

    @classmethod
    def bind(cls, relation: Relation, context: Context) -> "CommittedRows":
        """To learn what lies beneath a relation. To read its rows, call `scan`."""
        if not isinstance(relation, Table | View):
            raise invalid(f"'{relation.name}' is a {relation.KIND.lower()}, which has no history of its own")
        start = len(context.requirements)
        with context.ignoring_transaction():
            # A dynamic table that has not been filled yet has an empty history, which is no error.
            rows = read_table(relation, context) if isinstance(relation, Table) else read_relation(relation, context)
        return cls(relation, rows, [use for use in context.requirements[start:] if not use.in_policy])

    @property
    def objects(self) -> list[CatalogObject]:
        """The relation, and all that it reads."""
        return list({each.id: each for each in (self.relation, *(use.target for use in self.beneath))}.values())

    @property
    def tables(self) -> list[Table]:
        return [each for each in self.objects if isinstance(each, Table)]

    @property
    def views(self) -> list[View]:
        return [each for each in self.objects if isinstance(each, View)]

    def at(self, version_of: Callable[[Table], sql.Tree]) -> BoundRelation:
        """The rows as they were when each table had this version."""
        return BoundRelation(at_versions(self.rows.tree, self.tables, version_of), self.rows.fields)


def scan(
    relation: Relation,
    context: Context,
    privileges: Sequence[Privilege] = (Privilege.SELECT,),
    *,
    history: Callable[[CommittedRows], BoundRelation] | None = None,
    with_policies: bool = True,
    item: exp.Expr | None = None,
) -> BoundRelation:
    """The relation's present rows, or what `history` makes of its committed ones.

    Only what shows no value and takes the table whole, as CLONE and TRUNCATE do, may leave out its policies.
    `item` is its place in the FROM of a query.
    """
    for privilege in privileges:
        context.require(relation, privilege, reads_history=history is not None)
    if history:
        rows = history(CommittedRows.bind(relation, context))
    else:
        rows = read_item(relation, context, item) if item else read_relation(relation, context)
    if isinstance(relation, Table) and not history:
        rows = replace(rows, not_null=frozenset(each.slot for each in relation.columns if not each.nullable))
    if with_policies and isinstance(relation, Table | View):
        return protected(relation, rows, context, is_target=Privilege.SELECT not in privileges)
    return rows
