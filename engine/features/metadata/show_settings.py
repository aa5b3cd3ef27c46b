"""SHOW PARAMETERS and SHOW VARIABLES, and DESCRIBE RESULT."""

from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, TEXT, TIMESTAMP_LTZ, Kind
from snowpond.engine.commands.objects.references import read_kind
from snowpond.engine.commands.objects.showing import matches_like
from snowpond.engine.compiler.binder.planning import evaluate
from snowpond.engine.compiler.functions.context import get_variable
from snowpond.engine.features.metadata.show_columns import described
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Account, CatalogObject, Column, ParameterValue, User, View
from snowpond.engine.model.parameters import PARAMETERS, SESSION, Parameter
from snowpond.engine.model.results import Result, Row, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import plain_text
from snowpond.engine.syntax.reader import Reader

_PARAMETERS = result_columns("key, value, default, level, description, type")
_VARIABLES = result_columns(
    "session_id, created_on, updated_on, name, value, type, comment",
    {"session_id": BIGINT, "created_on": TIMESTAMP_LTZ, "updated_on": TIMESTAMP_LTZ},
)


@dataclass(frozen=True)
class ShowParameters(ReadOnlyStatement):
    like: str | None
    kind: type[CatalogObject] | None
    """None for the session."""
    name: Name | None

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb.SHOW, "PARAMETERS" if self.kind else "SESSION PARAMETERS")

    def run(self, session: Session, binds: Binds) -> Result:
        target = self._target(session)
        settings = [(each.KIND, each.parameters) for each in session.catalog.lineage(target)]
        settings = settings if self.kind else [(SESSION, session.parameters.own), *settings]
        level = SESSION if self.kind in (None, User) else target.KIND
        rows = [
            _row(parameter, *next(((own[name], at) for at, own in settings if name in own), (parameter.default, "")))
            for name, parameter in sorted(PARAMETERS.items())
            if level in parameter.levels and matches_like(self.like, name)
        ]
        return Result.table(_PARAMETERS, rows)

    def _target(self, session: Session) -> CatalogObject:
        if self.kind is None or self.kind is Account:
            return session.catalog.all(Account)[0]
        current = {
            "DATABASE": session.namespace.database,
            "SCHEMA": session.namespace.schema,
            "WAREHOUSE": session.warehouse,
            "USER": session.principal.user,
        }
        return session.lookup.get(self.kind, self.name or Name.exactly(current.get(self.kind.KIND) or ""))


def _row(parameter: Parameter, value: ParameterValue, level: str) -> Row:
    type_ = {bool: "BOOLEAN", int: "NUMBER"}.get(type(parameter.default), "STRING")
    return parameter.name, plain_text(value), plain_text(parameter.default), level, parameter.description, type_


@statement("SHOW PARAMETERS")
def parse_show_parameters(reader: Reader) -> Statement:
    like = reader.string() if reader.accept("LIKE") else None
    kind = read_kind(reader) if reader.accept("IN", "FOR") and not reader.accept("SESSION") else None
    return ShowParameters(like, kind, None if reader.done or kind in (None, Account) else reader.name())


@dataclass(frozen=True)
class ShowVariables(ReadOnlyStatement):
    like: str | None

    statement_kind = StatementKind(Verb.SHOW, "VARIABLES")

    def run(self, session: Session, binds: Binds) -> Result:
        names = {Kind.NUMBER: "fixed", Kind.FLOAT: "real", Kind.TEXT: "text", Kind.NULL: "text"}
        rows = []
        for name, value in sorted(session.variables.items()):
            if matches_like(self.like, name):
                text = get_variable(session, name)
                rows.append(
                    (session.id, None, None, name, text, names.get(value.type.kind, value.type.kind.lower()), "")
                )
        return Result.table(_VARIABLES, rows)


@statement("SHOW VARIABLES")
def parse_show_variables(reader: Reader) -> Statement:
    return ShowVariables(reader.string() if reader.accept("LIKE") else None)


@dataclass(frozen=True)
class DescribeResult(ReadOnlyStatement):
    query_id: exp.Expr

    statement_kind = StatementKind(Verb.DESCRIBE)

    def run(self, session: Session, binds: Binds) -> Result:
        query_id = evaluate(session, self.query_id, binds, TEXT).value
        if (result := session.kept_result(query_id)) is None:
            raise invalid(
                f"Statement {query_id} not found, or its result is no longer kept", Condition.UNDEFINED_OBJECT
            )
        columns = tuple(Column(id=index, name=each.name, type=each.type) for index, each in enumerate(result.columns))
        now = session.running.started
        return described(session, View(id=0, parent=0, name="", created_on=now, query="", text="", columns=columns))


statement("DESCRIBE RESULT", "DESC RESULT")(lambda reader: DescribeResult(reader.expression()))
