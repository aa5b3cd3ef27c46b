"""COMMENT ON, for any kind of object and for columns."""

from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.commands.objects.altering import save
from snowpond.engine.commands.objects.columns import column_named, with_column
from snowpond.engine.commands.objects.references import Reference, read_kind
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, DdlStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class Comment(DdlStatement):
    CHECKS = Checks.ITSELF

    target: Reference
    column: Ident | None
    if_exists: bool
    comment: str | None

    statement_kind = StatementKind(Verb.COMMENT)

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            found = (self.target.find if self.if_exists else self.target.get)(session.lookup)
            if found:
                session.require(
                    found, Privilege.MODIFY if Privilege.MODIFY in found.privileges else Privilege.OWNERSHIP
                )
            if self.column and isinstance(found, Table | View):
                column = replace(column_named(session, found, self.column), comment=self.comment)
                save(session, with_column(found, column))
            elif found:
                save(session, replace(found, comment=self.comment))
        return Result.status()


@statement("COMMENT ON", "COMMENT IF EXISTS ON")
def parse_comment(reader: Reader) -> Statement:
    column = None
    if reader.accept("COLUMN"):
        *qualifiers, column = reader.name().parts
        if not qualifiers:
            raise reader.unexpected("table.column")
        target = Reference(Table, Name(tuple(qualifiers)))
    else:
        target = Reference.read(reader, read_kind(reader))
    reader.expect("IS")
    return Comment(target, column, reader.words[1] == "IF", None if reader.accept("NULL") else reader.string())
