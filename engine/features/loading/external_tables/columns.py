"""The virtual columns of an external table, which are computed from VALUE and the pseudocolumns as it is read."""

from collections.abc import Iterable, Mapping

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, TEXT, VARIANT, SqlType
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Entry, Scope, Source
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.ddl.tables.changing_columns import RESHAPINGS
from snowpond.engine.features.ddl.tables.columns import ColumnSpec, check_name_is_free
from snowpond.engine.features.ddl.tables.reshaping import Reshaping
from snowpond.engine.features.ddl.tables.virtual import virtual_column
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.model.objects import Column
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import stored_expression

VALUE = Column(id=1, name="VALUE", type=VARIANT, comment="The value of this row")
FILENAME, ROW_NUMBER, PARTITION = "METADATA$FILENAME", "METADATA$FILE_ROW_NUMBER", "METADATA$EXTERNAL_TABLE_PARTITION"
_INPUTS = {VALUE.name: VARIANT, FILENAME: TEXT, ROW_NUMBER: BIGINT, PARTITION: TEXT}


def computed(
    context: Context, table: ExternalTable, columns: Iterable[Column], inputs: Mapping[str, BoundExpr]
) -> dict[str, BoundExpr]:
    """The values of these columns, by name. Each may read those before it."""
    values: dict[str, BoundExpr] = {}
    with context.expanding(table):
        for column in columns:
            value = bind(stored_expression(column.expression or column.name), _scope(context, {**inputs, **values}))
            values[column.name] = cast(context, value, column.type)
    return values


def with_column(session: Session, table: ExternalTable, spec: ColumnSpec) -> ExternalTable:
    if not spec.expression or spec.default or spec.numbering:
        message = f"The column {spec.name} of an external table needs an expression, such as AS (VALUE:c1::STRING)"
        raise invalid(message, Condition.SYNTAX)
    check_name_is_free(table, spec.name)
    context, types = Context(session), _INPUTS | {column.name: column.type for column in table.columns}
    with context.expanding(table):
        value = bind(stored_expression(spec.expression), _scope(context, _stand_ins(types)))
    column = replace(spec, expression=None).column(session, table, table.last_column_id + 1)
    column = virtual_column(column, spec.expression, value)
    return replace(table, columns=(*table.columns, column), last_column_id=column.id)


def partition_columns(table: ExternalTable) -> list[Column]:
    by_id = {column.id: column for column in table.columns}
    return [by_id[each] for each in table.partition_by]


def check_partition_column(column: Column) -> None:
    expression = stored_expression(column.expression or VALUE.name)
    read = {node.name.upper() for node in expression.find_all(exp.Column, exp.Parameter)}
    if not read <= {FILENAME, PARTITION}:
        raise invalid(f"The partition column {column.name} may read only {FILENAME} or {PARTITION}")


def _stand_ins(types: Mapping[str, SqlType]) -> dict[str, BoundExpr]:
    return {name: BoundExpr(sql.column(f"input{n}"), type_) for n, (name, type_) in enumerate(types.items())}


def _scope(context: Context, inputs: Mapping[str, BoundExpr]) -> Scope:
    """`$1` is VALUE, as in the expressions that INFER_SCHEMA gives."""
    entries = [Entry(name, value) for name, value in inputs.items()]
    return Scope(context, sources=[Source((), "", entries)], columns=entries)


class ExternalReshaping(Reshaping):
    """ALTER TABLE's ADD, DROP and RENAME COLUMN."""

    table: ExternalTable

    def add(self, spec: ColumnSpec) -> None:
        self.table = with_column(self.session, self.table, spec)
        self.statements += layout.add_column(self.table.id, self.table.columns[-1])

    def drop(self, column: Column) -> None:
        if column.id in (VALUE.id, *self.table.partition_by):
            raise invalid(f"Cannot drop '{column.name}', which is VALUE or a partition column")
        super().drop(column)

    def rename(self, column: Column, name: Ident) -> None:
        if column.id == VALUE.id:
            raise invalid("Cannot rename the column VALUE")
        super().rename(column, name)


RESHAPINGS[ExternalTable] = ExternalReshaping
