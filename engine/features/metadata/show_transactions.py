"""SHOW TRANSACTIONS and SHOW LOCKS."""

from collections.abc import Iterator
from dataclasses import dataclass
from uuid import NAMESPACE_OID, uuid5

from snowpond.engine.base.types import BIGINT, TIMESTAMP_LTZ
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.identity import ACCOUNTADMIN
from snowpond.engine.model.results import Result, Row, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.rights import insufficient_privileges
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import Transaction
from snowpond.engine.storage.versions import time_of
from snowpond.engine.syntax.reader import Reader

_TYPES = {
    **dict.fromkeys(("id", "session", "scope", "transaction"), BIGINT),
    **dict.fromkeys(("started_on", "transaction_started_on", "acquired_on"), TIMESTAMP_LTZ),
}
_TRANSACTIONS = result_columns("id, user, session, name, started_on, state, scope", _TYPES)
_LOCKS = result_columns(
    "resource, type, transaction, transaction_started_on, status, acquired_on, query_id, session", _TYPES
)


@dataclass(frozen=True)
class ShowTransactions(ReadOnlyStatement):
    in_account: bool

    statement_kind = StatementKind(Verb.SHOW)

    def run(self, session: Session, binds: Binds) -> Result:
        if self.in_account and not _is_administrator(session):
            raise insufficient_privileges(session.catalog.account, f"USE ROLE {ACCOUNTADMIN}")
        rows = []
        for each, scope in _open_transactions(session, self.in_account):
            name = each.name or str(uuid5(NAMESPACE_OID, f"transaction {each.id}"))
            rows.append(
                (each.id, each.session.principal.user, each.session.id, name, time_of(each.id), "running", scope)
            )
        return Result.table(_TRANSACTIONS, rows)


@dataclass(frozen=True)
class ShowLocks(ReadOnlyStatement):
    in_account: bool

    statement_kind = StatementKind(Verb.SHOW)

    def run(self, session: Session, binds: Binds) -> Result:
        transactions = _open_transactions(session, self.in_account and _is_administrator(session))
        return Result.table(_LOCKS, [row for each, _ in transactions for row in _locks(session, each)])


@statement("SHOW TRANSACTIONS")
def parse_show_transactions(reader: Reader) -> Statement:
    return ShowTransactions(bool(reader.accept("IN ACCOUNT")))


@statement("SHOW LOCKS")
def parse_show_locks(reader: Reader) -> Statement:
    return ShowLocks(bool(reader.accept("IN ACCOUNT")))


def _open_transactions(session: Session, of_all_users: bool) -> list[tuple[Transaction, int]]:
    """Newest first, each with its scope: the id of the transaction within which a procedure began it, or 0."""
    found = []
    for other in list(session.engine.sessions.values()):
        if of_all_users or other.principal.user == session.principal.user:
            nested = other.transactions.all_open
            found += [(each, 0 if each is nested[0] else nested[0].id) for each in nested]
    return sorted(found, key=lambda pair: -pair[0].id)


def _locks(session: Session, transaction: Transaction) -> Iterator[Row]:
    session_id = transaction.session.id if _is_administrator(session) else None
    for object_id, (query_id, acquired_on) in transaction.lock_requests.copy().items():
        if (target := session.catalog.get(object_id)) and session.lookup.can_reach(target):
            resource = session.catalog.qualified(target), "STREAM" if target.KIND == "STREAM" else "PARTITIONS"
            status = "HOLDING" if acquired_on else "WAITING"
            yield *resource, transaction.id, time_of(transaction.id), status, acquired_on, query_id, session_id


def _is_administrator(session: Session) -> bool:
    return session.rights.needs_no_grants or session.rights.has_role(ACCOUNTADMIN)
