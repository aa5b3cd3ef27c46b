"""USING TEMPLATE and GENERATE_COLUMN_DESCRIPTION, which turn the rows of INFER_SCHEMA into column definitions."""

import msgspec
from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import ARRAY, TEXT
from snowpond.engine.commands.objects.ddl_text import quoted
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.binder.planning import plan_query, run_query
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.duck.tags import plain_json
from snowpond.engine.features.ddl.tables.columns import ColumnSpec
from snowpond.engine.features.ddl.tables.creating import TEMPLATE_READERS
from snowpond.engine.features.loading.infer_schema import exact_ident
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.dispatch import ParseEnvironment
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader


class _Described(msgspec.Struct, rename="upper"):
    column_name: str
    type: str
    nullable: bool
    expression: str = ""

    def over_value(self) -> str:
        """The column of an external table, whose VALUE has a CSV file's fields as c1, c2 and so on."""
        field = self.expression.partition("::")[0].removeprefix("$")
        return f"GET(VALUE, {quoted(f'c{field}' if field.isdecimal() else self.column_name)})::{self.type}"

    def definition(self, kind: str) -> str:
        name = self.column_name.replace('"', '""')
        rest = {
            "table": self.type if self.nullable else f"{self.type} NOT NULL",
            "external_table": f"{self.type} AS ({self.expression})",
            "view": "",
        }
        return f'"{name}" {rest[kind]}'


def _described(array: str | None, what: str) -> list[_Described]:
    try:
        columns = msgspec.json.decode(plain_json(array or "[]"), type=list[_Described])
    except msgspec.DecodeError:
        columns = []
    if not columns:
        message = f"{what} needs a non-empty array of objects with COLUMN_NAME, TYPE and NULLABLE"
        raise SqlError(message, Condition.INVALID_ARGUMENT, hint="INFER_SCHEMA gives no rows if it finds no files.")
    return columns


def template_columns(session: Session, binds: Binds, query: exp.Expr, *, virtual: bool = False) -> list[ColumnSpec]:
    context = Context(session, binds)
    rows = list(run_query(session, plan_query(context, bind_query(query, Scope(context))), binds).rows())
    array = rows[0][0] if len(rows) == 1 and isinstance(rows[0][0], str) else None
    specs = []
    for each in _described(array, "USING TEMPLATE"):
        reader = Reader(each.type, ParseEnvironment(session, binds))
        spec = ColumnSpec(exact_ident(each.column_name), reader.data_type(), nullable=each.nullable)
        specs.append(replace(spec, expression=each.over_value()) if virtual else spec)
        reader.end()
    return specs


@function("GENERATE_COLUMN_DESCRIPTION", ARRAY, TEXT)
def generate_column_description(call: Call, columns: BoundExpr, kind: BoundExpr) -> BoundExpr:
    callback = PythonFunction("column_description", _column_description, ("VARCHAR", "VARCHAR"), "VARCHAR")
    return BoundExpr(call.python(callback, sql.cast(columns.tree, TEXT), kind.tree), TEXT)


def _column_description(columns: str | None, kind: str | None) -> str:
    if (kind := (kind or "").lower()) not in ("table", "external_table", "view"):
        raise invalid(
            "GENERATE_COLUMN_DESCRIPTION takes 'table', 'external_table' or 'view'", Condition.INVALID_ARGUMENT
        )
    return ",\n".join(column.definition(kind) for column in _described(columns, "GENERATE_COLUMN_DESCRIPTION"))


TEMPLATE_READERS.append(template_columns)
