"""What a piece of SQL reads and writes, as far as its text tells. Nothing is run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from enum import StrEnum

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.commands.dml.insert import Insert, Truncate
from snowpond.engine.commands.dml.merge import Merge
from snowpond.engine.commands.dml.multi_insert import MultiInsert
from snowpond.engine.commands.dml.update import Delete, Update
from snowpond.engine.commands.session.chains import Chain
from snowpond.engine.commands.session.queries import Select
from snowpond.engine.commands.session.sessions import Use
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.ddl.tables.copying import CreateClone
from snowpond.engine.features.ddl.tables.creating import CreateTable
from snowpond.engine.features.loading.copying.statement import CopyInto
from snowpond.engine.features.loading.stages.copy_files import CopyFiles
from snowpond.engine.features.loading.stages.locations import Reference
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.features.loading.unloading.statement import Unload
from snowpond.engine.features.routines.overloads import overloads
from snowpond.engine.features.routines.routine import Procedure
from snowpond.engine.features.scripting.blocks.anonymous import AnonymousBlock
from snowpond.engine.features.scripting.blocks.nodes import Sql
from snowpond.engine.features.scripting.blocks.parser import body_of
from snowpond.engine.features.scripting.immediate import ExecuteImmediate
from snowpond.engine.features.scripting.procedures.calls import CallAnonymous, CallProcedure
from snowpond.engine.features.scripting.staged_scripts import ExecuteFile
from snowpond.engine.model.objects import CatalogObject, Relation
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.splitter import only_statement
from snowpond.scheduler.alerts.alert import Alert
from snowpond.scheduler.alerts.dispatcher import ExecuteAlert
from snowpond.scheduler.tasks.runs.execute_task import RunRequest
from snowpond.scheduler.tasks.task import Task


class Link(StrEnum):
    """How one object affects another."""

    READ = "READ"
    WRITE = "WRITE"
    TRACK = "TRACK"
    WHEN = "WHEN"
    AFTER = "AFTER"
    FINALIZE = "FINALIZE"
    EXECUTE = "EXECUTE"
    MEASURE = "MEASURE"


@dataclass
class Tracer:
    """Collects the objects that SQL names. What does not parse or does not exist is passed over."""

    session: Session
    lookup: Lookup
    searches_public: bool = False
    """A query looks in PUBLIC after its own schema. The definition of a view does not."""
    found: list[tuple[Link, CatalogObject]] = field(default_factory=list)
    followed: set[int] = field(default_factory=set)
    """The procedures traced so far, since they may call each other."""

    def trace(self, text: str) -> None:
        with suppress(SqlError):
            match statement := self.session.parse(only_statement(text)):
                case Insert(table=table) | Truncate(table=table):
                    self.note(Link.WRITE, Relation, table)
                case MultiInsert(branches=branches):
                    for into in (into for branch in branches for into in branch.targets):
                        self.note(Link.WRITE, Relation, into.table)
                case CreateTable(header=header):
                    self.note(Link.WRITE, Relation, header.name)
                case CreateClone(header=header, source=source):
                    self.note(Link.WRITE, Relation, header.name)
                    self.note(Link.READ, Relation, source)
                case CopyInto(spec=spec):
                    self.note(Link.WRITE, Relation, spec.table)
                    if isinstance(spec.source, Reference):
                        self._note_stage(Link.READ, spec.source)
                case CopyFiles(target=target, source=origin):
                    self._note_stage(Link.WRITE, target)
                    if isinstance(origin, Reference):
                        self._note_stage(Link.READ, origin)
                case ExecuteFile(path=path) if path.startswith("@"):
                    self._note_stage(Link.READ, Reference.parse(path))
                case Unload(target=target):
                    self._note_stage(Link.WRITE, target)
                case RunRequest(name=name):
                    self.note(Link.EXECUTE, Task, name)
                case ExecuteAlert(name=name):
                    self.note(Link.EXECUTE, Alert, name)
                case ExecuteImmediate(source=exp.Literal() | exp.RawString() as literal):
                    self.trace(literal.name)
                case Chain(links=links):
                    for link in links:
                        self.trace(link)
                case CallProcedure() if not isinstance(statement, CallAnonymous):
                    self._follow(statement)
                case Use():  # it may or may not run, so from here on only full names are certain
                    self.lookup = replace(self.lookup, database=None, schema=None)
                case Select() | Update() | Delete() | Merge() | AnonymousBlock():
                    pass
                case _:
                    return
            self._search(statement)

    def note(self, link: Link, kind: type[CatalogObject], name: Name) -> None:
        with suppress(SqlError):
            target = self.lookup.find(kind, name)
            if not target and self.searches_public and (link, kind, len(name.parts)) == (Link.READ, Relation, 1):
                target = self.lookup.find(kind, Name((Ident("PUBLIC"), name.last)))
            if target:
                self.found.append((link, target))

    def _note_stage(self, link: Link, reference: Reference) -> None:
        if reference.kind is Stage and reference.name:
            self.note(link, Stage, reference.name)

    def _follow(self, call: CallProcedure) -> None:
        """Into a procedure in SQL, if the number of arguments tells which overload is meant."""
        given = len(call.call.expressions)
        fitting = [
            each
            for each in overloads(self.lookup, Procedure, call.name)
            if sum(argument.default is None for argument in each.arguments) <= given <= len(each.arguments)
        ]
        match [each for each in fitting if each.parent == fitting[0].parent]:
            case [procedure] if procedure.language == "SQL" and procedure.id not in self.followed:
                self.followed.add(procedure.id)
                lookup = self.lookup if procedure.execute_as == "CALLER" else self.lookup.beside(procedure)
                replace(self, lookup=lookup)._search(body_of(procedure))

    def _search(self, parsed: object) -> None:
        for part in _embedded(parsed):
            if isinstance(part, Sql):
                self.trace(part.text)
                continue
            target = part.this if isinstance(part, exp.Update | exp.Delete | exp.Merge) else None
            for table in part.find_all(exp.Table):
                with suppress(SqlError):
                    self._note_table(Link.WRITE if table is target else Link.READ, table)

    def _note_table(self, link: Link, table: exp.Table) -> None:
        if isinstance(table.this, exp.Literal):
            self._note_stage(link, Reference.parse(table.this.name))
            return
        name = name_of(table, Scope(Context(self.session)))
        if len(name.parts) > 1 or name.last.text not in _ctes_in_reach(table):
            self.note(link, Relation, name)


def _embedded(parsed: object) -> Iterator[exp.Expr | Sql]:
    """The trees in a statement or block, and the statements in a block."""
    if isinstance(parsed, exp.Expr | Sql):
        yield parsed
    elif isinstance(parsed, list | tuple):
        for item in parsed:
            yield from _embedded(item)
    elif is_dataclass(parsed) and not isinstance(parsed, type):
        yield from _embedded([getattr(parsed, each.name) for each in fields(parsed)])


def _ctes_in_reach(node: exp.Expr) -> Iterator[str]:
    """A CTE sees those before it, and itself only if it is a UNION, which may be recursive."""
    while parent := node.parent:
        ctes: list[exp.Expr] = []
        if isinstance(parent, exp.With) and node.index is not None:
            ctes = parent.expressions[: node.index + isinstance(node.this, exp.Union)]
        elif (clause := parent.args.get("with_")) and clause is not node:
            ctes = clause.expressions
        yield from (Ident.of(cte.args["alias"].this).text for cte in ctes)
        node = parent
