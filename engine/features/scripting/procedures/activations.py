"""A running procedure's hold on its session: whose rights apply, and which transaction is whose."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.commands.session.sessions import AlterSession, SessionChange
from snowpond.engine.commands.session.transactions import Begin, End, LeaveSavepoint
from snowpond.engine.features.routines.routine import Procedure
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.identity import Namespace, Principal
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb, query_type
from snowpond.engine.runtime.dispatch import DdlStatement, Statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import Transaction

_DEEPEST_CALL = 16
_DEEPEST_CHILD = 40
_NOT_FOR_OWNERS = frozenset({StatementKind(Verb.SHOW, "VARIABLES"), StatementKind(Verb.SHOW, "SESSION PARAMETERS")})
"""They would show the owner what is the caller's. Nor may a procedure with owner's rights change the session."""


class Owner(NamedTuple):
    principal: Principal
    database: str
    schema: str


@dataclass
class _Activation:
    session: Session
    procedure: Procedure
    has_owners_rights: bool
    callers: Transaction | None
    depth: int
    """How many statements were running one another when it began."""
    is_suspending: bool = False
    """The caller's transaction is set aside for one of the procedure's own."""

    def admit(self, statement: Statement) -> None:
        session, kind = self.session, statement.statement_kind
        is_barred = kind in _NOT_FOR_OWNERS or (kind.verb is Verb.LIST and self.procedure.language != "PYTHON")
        if self.has_owners_rights and (isinstance(statement, SessionChange) or is_barred):
            message = f"Unsupported statement type '{query_type(str(kind))}' in a procedure with owner's rights"
            raise SqlError(message, Condition.NEEDS_CALLERS_RIGHTS, hint="Create it with EXECUTE AS CALLER.")
        if isinstance(statement, AlterSession) and "AUTOCOMMIT" in (*statement.options.values, *statement.unset):
            raise invalid("AUTOCOMMIT cannot be changed in a stored procedure", Condition.INVALID_TRANSACTION_STATE)
        if self.callers is None or session.transaction is not self.callers:
            return
        commits = isinstance(statement, DdlStatement) and not session.parameters["SNOWPARK_SKIP_TXN_COMMIT_IN_DDL"]
        if isinstance(statement, Begin):
            session.transactions.suspend()
            self.is_suspending = True
        elif commits or isinstance(statement, End | LeaveSavepoint):
            raise SqlError(
                "Modifying a transaction that has started at a different scope is not allowed.",
                Condition.TRANSACTION_TERMINATION,
                hint="DDL, COMMIT and ROLLBACK would end the caller's transaction. Call the procedure outside one.",
            )

    def resume_callers(self) -> None:
        if self.is_suspending and self.session.transaction is None:
            self.session.transactions.resume()
            self.is_suspending = False

    def abandon_own(self) -> bool:
        """Roll back the transaction that the procedure left open, and say whether there was one."""
        is_left_open = self.session.transaction is not None and self.session.transaction is not self.callers
        try:
            if is_left_open:
                self.session.transactions.roll_back()
        finally:
            self.resume_callers()
        return is_left_open


@dataclass
class _Stack:
    activations: list[_Activation] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """For each statement that runs within another, its line in its block, or 0 if it is in none."""

    @staticmethod
    def of(session: Session) -> _Stack:
        stack = session.call_state.get(_Stack)
        if stack is None:
            stack = session.call_state.put(_Stack())
            session.guards.append(stack.admit)
        return stack

    def admit(self, statement: Statement) -> None:
        if self.activations:
            self.activations[-1].admit(statement)


def running_procedure(session: Session) -> Procedure | None:
    activations = _Stack.of(session).activations
    return activations[-1].procedure if activations else None


def running_lines(session: Session) -> tuple[int, ...]:
    """The way from the outermost statement to the running one: see `_Stack.lines`."""
    return tuple(_Stack.of(session).lines)


def line_in_body(session: Session) -> int | None:
    """The line that the innermost procedure, or else the outermost block, has reached."""
    stack = _Stack.of(session)
    return next(filter(None, stack.lines[stack.activations[-1].depth if stack.activations else 0 :]), None)


def run_child(session: Session, statement: str, binds: Binds, line: int = 0) -> Result:
    """Run a statement of a block, a procedure or EXECUTE IMMEDIATE."""
    with child_statement(session, line):
        return session.execute(statement, binds)


@contextmanager
def child_statement(session: Session, line: int = 0) -> Iterator[None]:
    """`run_child`, for a caller that runs the statement itself."""
    activations = _Stack.of(session).activations
    try:
        with nested(session, line):
            yield
    finally:
        if activations:
            activations[-1].resume_callers()


@contextmanager
def nested(session: Session, line: int = 0) -> Iterator[None]:
    """Bounds recursion that goes through no stored procedure."""
    lines = _Stack.of(session).lines
    if len(lines) >= _DEEPEST_CHILD:
        raise invalid(f"Statements or functions run one another more than {_DEEPEST_CHILD} deep", Condition.TOO_COMPLEX)
    lines.append(line)
    try:
        yield
    finally:
        lines.pop()


@contextmanager
def activation(session: Session, procedure: Procedure, owner: Owner | None) -> Iterator[None]:
    """Run a procedure's body, with the rights of `owner` or else the caller's."""
    activations = _Stack.of(session).activations
    if len(activations) >= _DEEPEST_CALL:
        raise invalid(
            f"Stored procedure calls exceed the maximum nesting depth of {_DEEPEST_CALL}", Condition.TOO_COMPLEX
        )
    has_owners_rights = owner is not None or (bool(activations) and activations[-1].has_owners_rights)
    current = _Activation(session, procedure, has_owners_rights, session.transaction, len(running_lines(session)))
    with ExitStack() as leaving:
        leaving.enter_context(_in_snowflake_dialect(session))
        if owner:
            leaving.enter_context(session.acting_as(owner.principal, Namespace(owner.database, owner.schema)))
            leaving.enter_context(session.without_variables())
        if session.transaction:
            leaving.enter_context(session.atomic())
        activations.append(current)
        try:
            yield
        finally:
            activations.pop()
            was_left_open = current.abandon_own()
        if was_left_open:
            message = "Scoped transaction started in stored procedure is incomplete and it was rolled back."
            raise SqlError(message, Condition.UNFINISHED_TRANSACTION, hint="End it with COMMIT or ROLLBACK.")


@contextmanager
def _in_snowflake_dialect(session: Session) -> Iterator[None]:
    dialect = session.dialect
    session.parameters.set({"CLIENT_STYLE": Dialect.SNOWFLAKE.value})
    try:
        yield
    finally:
        session.parameters.set({"CLIENT_STYLE": dialect.value})
