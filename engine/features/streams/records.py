"""Change records: what a stream, or CHANGES, shows of a table or view."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from snowpond.engine.base.data import dataclass, replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BOOLEAN, Kind, SqlType
from snowpond.engine.compiler.binder.relations import read_relation, read_table
from snowpond.engine.compiler.changes.operator import Operator, SharedCtes, Side, Span
from snowpond.engine.compiler.changes.planner import IncrementalPlanner, NotIncremental
from snowpond.engine.compiler.changes.scans import AppendOnlyScan, Scan
from snowpond.engine.compiler.ir.bound import BoundRelation, Field
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.model.objects import CatalogObject, Relation, Table, View
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.storage import layout
from snowpond.engine.syntax.trees import stored_query

BEFORE_ALL_VERSIONS = -1
METADATA = (
    ResultColumn("METADATA$ACTION", SqlType(Kind.TEXT, length=6)),
    ResultColumn("METADATA$ISUPDATE", BOOLEAN),
    ResultColumn("METADATA$ROW_ID", SqlType(Kind.TEXT, length=40)),
)


@dataclass(frozen=True)
class Source:
    """A table or view, bound to the committed rows of the tables beneath it."""

    relation: Relation
    rows: BoundRelation
    objects: Sequence[CatalogObject]
    """The relation, and all that it reads."""

    @classmethod
    def bind(cls, relation: Relation, context: Context) -> "Source":
        if not isinstance(relation, Table | View):
            raise invalid(f"'{relation.name}' is a {relation.KIND.lower()}, which has no history of its own")
        outer, context.objects_read = context.objects_read, {relation.id: relation}
        try:
            with context.session.transactions.ignoring():
                # A dynamic table that has not been filled yet has no changes, which is no error.
                rows = (
                    read_table(relation, context) if isinstance(relation, Table) else read_relation(relation, context)
                )
                return cls(relation, rows, list(context.objects_read.values()))
        finally:
            context.objects_read = outer

    @property
    def tables(self) -> list[Table]:
        return [each for each in self.objects if isinstance(each, Table)]

    @property
    def views(self) -> list[View]:
        return [each for each in self.objects if isinstance(each, View)]

    def changes(self, context: Context, span: Callable[[Table], Span], *, append_only: bool) -> BoundRelation:
        """The net changes within the span, or the rows that were appended in it."""
        operator, ctes = self._operator(context, span, append_only), SharedCtes(context.unique)
        new = operator.touched(Side.NEW, ctes)
        if append_only:
            query = sql.template(
                "SELECT $1, 'INSERT', FALSE, _id FROM $2", self._values("one"), sql.aliased(new, "one")
            )
        else:
            old = operator.touched(Side.OLD, ctes)
            query = sql.union_all(self._differing(old, new, "DELETE"), self._differing(new, old, "INSERT"))
        return self._with_metadata(context, ctes.around(query))

    def _operator(self, context: Context, span: Callable[[Table], Span], append_only: bool) -> Operator:
        scan = AppendOnlyScan if append_only else Scan
        scans: dict[str, Operator] = {layout.present(table.id).name: scan(table, span(table)) for table in self.tables}
        starts = (sql.template("$1 = $2", span(table).old, BEFORE_ALL_VERSIONS) for table in self.tables)
        planner = IncrementalPlanner(context.unique, scans, from_nothing=next(starts, None))
        try:
            self._refuse_other_inputs()
            operator = planner.query(self.rows.tree)
            if planner.constructs:
                raise NotIncremental(planner.constructs[0])
        except NotIncremental as construct:
            message = f"Change tracking is not supported on the view '{self.relation.name}', since it uses {construct}"
            raise SqlError(message, Condition.UNSUPPORTED) from None
        return operator

    def _refuse_other_inputs(self) -> None:
        for each in self.objects:
            if isinstance(each, Relation) and not isinstance(each, Table | View):
                raise NotIncremental(f"a {each.KIND.lower()}")
            if isinstance(each, View) and each.materialized:
                raise NotIncremental("a materialized view")
            if isinstance(each, View) and any(map(_is_stage, stored_query(each.query).find_all(exp.Table))):
                raise NotIncremental("a stage")
        pasts = {layout.history(table.id).name for table in self.tables}
        if any(table.name in pasts for table in self.rows.tree.find_all(exp.Table)):
            raise NotIncremental("Time Travel")

    def _differing(self, one: Tree, other: Tree, action: str) -> Tree:
        pairs = zip(self._values("one"), self._values("other"), strict=True)
        return sql.template(
            "SELECT $values, $action, other._id IS NOT NULL, one._id FROM $one LEFT JOIN $other ON one._id = other._id "
            "WHERE other._id IS NULL OR $differs",
            values=self._values("one"),
            action=action,
            one=sql.aliased(one, "one"),
            other=sql.aliased(other, "other"),
            differs=sql.any_of([exp.NullSafeNEQ(this=left, expression=right) for left, right in pairs]),
        )

    def _values(self, alias: str) -> list[Tree]:
        return [sql.column(field.slot, alias) for field in self.rows.fields]

    def _with_metadata(self, context: Context, query: Tree) -> BoundRelation:
        fields: list[Field] = [replace(field, slot=context.unique("o")) for field in self.rows.fields]
        fields += context.fields(METADATA)
        *plain, row_id = (sql.column(field.slot) for field in fields)
        origins = " ".join(str(table.origin or table.id) for table in self.tables)
        digest = sql.alias(sql.call("sha1", sql.call("concat", f"{origins}/", row_id)), fields[-1].slot)
        label = exp.TableAlias(this=sql.name("records"), columns=[sql.name(field.slot) for field in fields])
        return BoundRelation(sql.select([*plain, digest], exp.Subquery(this=query, alias=label)), fields)


def _is_stage(source: exp.Table) -> bool:
    return isinstance(source.this, exp.Literal | exp.DirectoryStage)
