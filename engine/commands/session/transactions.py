"""BEGIN, COMMIT, ROLLBACK and savepoints."""

from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import Transaction
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.splitter import AFTER_TRANSACTION_BEGIN

_ISOLATION_LEVELS = ("READ COMMITTED", "READ UNCOMMITTED", "REPEATABLE READ", "SERIALIZABLE")


@dataclass(frozen=True)
class Begin(Statement):
    CHECKS = Checks.NOTHING
    IS_CORE = True

    name: str | None = None
    read_only: bool = False

    statement_kind = StatementKind(Verb.BEGIN)

    def run(self, session: Session, binds: Binds) -> Result:
        if session.transaction is None:
            transaction = session.transactions.begin()
            transaction.name, transaction.read_only = self.name, self.read_only
        return Result.status()


@dataclass(frozen=True)
class End(Statement):
    CHECKS = Checks.NOTHING
    IS_CORE = True
    ENDS_TRANSACTIONS = True

    commits: bool

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb.COMMIT if self.commits else Verb.ROLLBACK)

    def run(self, session: Session, binds: Binds) -> Result:
        if self.commits and not (session.transaction and session.transaction.aborted):
            session.transactions.commit()
            return Result.status()
        session.transactions.roll_back()
        return replace(Result.status(), kind=StatementKind(Verb.ROLLBACK))  # also for COMMIT after an error


@dataclass(frozen=True)
class MakeSavepoint(Statement):
    CHECKS = Checks.NOTHING

    name: str

    statement_kind = StatementKind(Verb.OTHER, "SAVEPOINT")

    def run(self, session: Session, binds: Binds) -> Result:
        transaction = _open_transaction(session)
        transaction.savepoints.append((self.name, transaction.savepoint()))
        return Result.status()


@dataclass(frozen=True)
class LeaveSavepoint(Statement):
    CHECKS = Checks.NOTHING
    ENDS_TRANSACTIONS = True

    name: str
    undoes: bool

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb.ROLLBACK) if self.undoes else StatementKind(Verb.OTHER, "RELEASE")

    def run(self, session: Session, binds: Binds) -> Result:
        if session.transaction is None and not self.undoes:  # DDL has committed it, unknown to the driver
            return Result.status()
        transaction = _open_transaction(session)
        found = [index for index, (name, _) in enumerate(transaction.savepoints) if name == self.name]
        if not found:
            raise invalid(f"Savepoint {self.name} does not exist", Condition.UNDEFINED_SAVEPOINT)
        if self.undoes:
            transaction.roll_back_to(transaction.savepoints[found[-1]][1])
            transaction.aborted = False
        del transaction.savepoints[found[-1] + self.undoes :]
        return Result.status()


def read_transaction_modes(reader: Reader) -> bool:
    """PostgreSQL's modes. Says whether READ ONLY is among them. Any isolation level is accepted, and means ours."""
    read_only = False
    while mode := reader.accept("ISOLATION LEVEL", "READ ONLY", "READ WRITE", "NOT DEFERRABLE", "DEFERRABLE", ","):
        if mode == "ISOLATION LEVEL":
            reader.expect(*_ISOLATION_LEVELS)
        if mode != ",":
            reader.note_postgres(mode)
        read_only |= mode == "READ ONLY"
    return read_only


@statement("BEGIN", "START TRANSACTION")
def parse_begin(reader: Reader) -> Statement | None:
    if not reader.done and reader.peek() not in AFTER_TRANSACTION_BEGIN - {""}:
        return None
    reader.accept("WORK", "TRANSACTION")
    name = reader.identifier().text if reader.accept("NAME") else None
    return Begin(name, read_transaction_modes(reader))


@statement("COMMIT", "END", "ROLLBACK", "ABORT")
def parse_end(reader: Reader) -> Statement:
    reader.accept("WORK", "TRANSACTION")
    if reader.words[0] in ("END", "ABORT"):
        reader.note_postgres(f"the statement {reader.words[0]}")
    if reader.words[0] == "ROLLBACK" and reader.accept("TO SAVEPOINT", "TO"):
        reader.note_postgres("SAVEPOINT")
        return LeaveSavepoint(reader.identifier().text, undoes=True)
    return End(commits=reader.words[0] in ("COMMIT", "END"))


@statement("SAVEPOINT")
def parse_savepoint(reader: Reader) -> Statement:
    reader.note_postgres("SAVEPOINT")
    return MakeSavepoint(reader.identifier().text)


@statement("RELEASE SAVEPOINT", "RELEASE")
def parse_release(reader: Reader) -> Statement:
    reader.note_postgres("SAVEPOINT")
    return LeaveSavepoint(reader.identifier().text, undoes=False)


def _open_transaction(session: Session) -> Transaction:
    if session.transaction is None:
        raise invalid(
            "Savepoints can be used only in a transaction. DDL commits the open one.", Condition.NO_TRANSACTION
        )
    return session.transaction
