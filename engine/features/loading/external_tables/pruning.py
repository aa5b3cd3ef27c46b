"""Leaves out the files whose partition a query's WHERE rules out. The query still tests each row that is read."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.types import BOOLEAN, TEXT
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.commands.dml.failed_column import BAD_VALUES
from snowpond.engine.compiler.binder.clauses.join_marks import has_join_marks
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Entry, Scope, Source
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.external_tables.columns import FILENAME, PARTITION, computed, partition_columns
from snowpond.engine.features.loading.external_tables.registry import RegisteredFile
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.model.results import result_columns
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import conjuncts

_FILES = result_columns("NAME, FILENAME, PARTITION")


def pruned(
    context: Context, table: ExternalTable, files: Sequence[RegisteredFile], item: exp.Expr
) -> Sequence[RegisteredFile]:
    """`item` is the table's place in FROM."""
    alias = item.args.get("alias")
    path = (Ident.of(alias.this).text,) if alias and alias.this else context.catalog.path(table)
    columns = partition_columns(table)
    conditions = [
        each for each in _filters(item) if _reads_only(each, {c.name for c in columns} | {FILENAME}, path[-1])
    ]
    if not conditions or Protection.of(context.catalog, table).masks:  # WHERE tests the masked values
        return files
    location = table.location(context.engine)
    listed = context.computed_rows(_FILES, lambda *_: [(f.name, location.key(f.name), f.partition) for f in files])
    name, filename, partition = (field.read("listed") for field in listed.fields)
    values = computed(context, table, columns, {FILENAME: filename, PARTITION: partition}) | {FILENAME: filename}
    entries = [Entry(key, value) for key, value in values.items()]
    scope = Scope(context, sources=[Source(path, "listed", entries)], columns=entries)
    try:
        tests = [cast(context, bind(each, scope), BOOLEAN).tree for each in conditions]
        where = sql.all_of([test for test in tests if not sql.is_volatile(test)] or [exp.true()])
        kept = set(context.rows_now(sql.select([name.tree], sql.aliased(listed.tree, "listed"), where), [TEXT]))
    except SqlError as error:
        if error.is_a(*BAD_VALUES):  # the query's other conditions may keep it from that value
            return files
        raise
    return [file for file in files if (file.name,) in kept]


def _filters(item: exp.Expr) -> Iterator[exp.Expr]:
    """The conditions of WHERE, if the item's rows reach them just as they are."""
    query = item.parent.parent if isinstance(item.parent, exp.From | exp.Join) else None
    if not isinstance(query, exp.Select) or not (where := query.args.get("where")):
        return
    is_reshaped = item.alias_column_names or query.args.get("connect") or query.args.get("match")
    may_be_padded = has_join_marks(where) or any(
        join.side in ("RIGHT", "FULL") or (join is item.parent and (join.side or join.method))
        for join in query.args.get("joins") or ()
    )
    if not (is_reshaped or may_be_padded):
        yield from conjuncts(where.this)


def _reads_only(condition: exp.Expr, names: set[str], qualifier: str) -> bool:
    columns = list(condition.find_all(exp.Column))
    is_positional = any(each.name.isdecimal() for each in condition.find_all(exp.Parameter))
    if not columns or is_positional or condition.find(exp.Select, exp.Star):
        return False
    return all(
        isinstance(column.this, exp.Identifier)
        and Ident.of(column.this).text in names
        and not column.db
        and (not column.table or Ident.of(column.args["table"]).text == qualifier)
        for column in columns
    )
