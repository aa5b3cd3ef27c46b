"""`SELECT $1, METADATA$FILENAME FROM @stage`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_aliased, special_source
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundRelation, Field
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.formats.named import format_of, table_format
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.problems import Problem, first_problem
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.features.loading.stages.files import list_files
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.model.objects import Table
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.options import OptionValue
from snowpond.engine.syntax.trees import only


@dataclass(frozen=True)
class StageClause:
    """`@stage/path (FILE_FORMAT => ..., PATTERN => ...)`."""

    reference: Reference
    format: OptionValue | None
    pattern: str | None

    @classmethod
    def of(cls, node: exp.Expr, scope: Scope) -> StageClause | None:
        if not (isinstance(node, exp.Table) and isinstance(node.this, exp.Literal) and node.this.is_string):
            return None
        only(node, "this", "format", "pattern", "alias", "joins")
        reference, format_, pattern = Reference.parse(node.this.name), node.args.get("format"), node.args.get("pattern")
        if reference.kind is None:
            raise invalid("A query reads a stage, and not a URL: create a stage for it", Condition.SYNTAX)
        is_named = isinstance(format_, exp.Table) and isinstance(format_.this, exp.Identifier | exp.DynamicIdentifier)
        return cls(
            reference, name_of(format_, scope) if format_ and is_named else _text(format_, scope), _text(pattern, scope)
        )


def _text(node: exp.Expr | None, scope: Scope) -> str | None:
    if node is None:
        return None
    value = cast(scope.context, bind(node.this if isinstance(node, exp.Table) else node, scope), TEXT)
    text: str | None = scope.context.constant(value, "An option of a stage")
    return text


def chosen_format(
    session: Session, lookup: Lookup, given: OptionValue | None, location: Location, table: Table | None = None
) -> Format:
    """The statement's format, or else the stage's, or else the table's. They never merge."""
    if given is not None:
        return format_of(lookup, given)
    if location.stage and (own := location.stage.file_format(lookup)):
        return own
    holder = location.owner if isinstance(location.owner, Table) else table
    return table_format(session, holder) if holder else Format()


def refuse_parsed_header(format_: Format) -> None:
    if format_.parse_header:
        raise invalid("PARSE_HEADER is only allowed for INFER_SCHEMA and MATCH_BY_COLUMN_NAME: use SKIP_HEADER = 1")


@special_source
def add_staged_files(node: exp.Expr, scope: Scope) -> sql.Tree | None:
    if (clause := StageClause.of(node, scope)) is None:
        return None
    context = scope.context
    location = clause.reference.locate(context.private_session(), context.lookup)
    if location.stage:
        context.require(location.stage, Privilege(location.stage.basic_privilege))
    format_ = chosen_format(context.private_session(), context.lookup, clause.format, location)
    refuse_parsed_header(format_)
    scan = FileScan(context, list_files(location, clause.pattern), format_, to_first_fault=True)
    if problem := first_problem(scan):
        raise problem.error()
    context.private_session().running.diagnoses.append(partial(_damage_behind, scan))
    positions = sorted(_positions_used(node)) if format_.type == "CSV" else [1]
    tree = add_aliased(_rows(scan, positions, scope), (location.owner.name,) if location.owner else (), node, scope)
    source = scope.sources[-1]
    by_position = dict(zip(positions, (entry.value for entry in source.entries), strict=False))
    scope.sources[-1] = replace(source, by_position=by_position.get)
    return tree


def _damage_behind(scan: FileScan, error: SqlError) -> SqlError | None:
    """DuckDB's own error has the file's path on the server, or says nothing of it."""
    if not error.is_a(Condition.INTERNAL, Condition.INVALID_ARGUMENT, Condition.IO_ERROR):
        return None
    damaged = scan.find_damage()
    return next(
        (Problem.of_file(file, damaged[file.name]).error() for file in scan.files if file.name in damaged), None
    )


def _positions_used(node: exp.Expr) -> set[int]:
    """Every `$n` of the statement. A CSV file has any field that is asked for."""
    return {int(each.name) for each in node.root().find_all(exp.Parameter) if each.name.isdecimal()} - {0}


def _rows(scan: FileScan, positions: list[int], scope: Scope) -> BoundRelation:
    metadata, queries = scan.metadata(), []
    slots = [scope.context.unique("o") for _ in (*positions, *metadata)]
    for batch in scan.batches:
        values = {**{f"${position}": batch.field(position, scope) for position in positions}, **metadata}
        items = [sql.alias(value.exact(), slot) for value, slot in zip(values.values(), slots, strict=True)]
        queries.append(sql.select(items, batch.source))
    fields = [
        Field(name, value.type, slot, hidden=name in metadata or scan.format.type == "CSV")
        for (name, value), slot in zip(values.items(), slots, strict=True)
    ]
    return BoundRelation(sql.union_all(*queries), fields)
