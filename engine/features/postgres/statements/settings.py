"""SET, SHOW, RESET and DISCARD, and the functions that do the same."""

from collections.abc import Mapping
from dataclasses import dataclass

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BOOLEAN, TEXT
from snowpond.engine.commands.session.sessions import SessionChange, SetVariables
from snowpond.engine.commands.session.transactions import read_transaction_modes
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.features.postgres.connection import Connection
from snowpond.engine.features.postgres.settings import SETTINGS, VERSION, ClientSettings, find
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.dispatch import Checks, ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader

_PHRASES = {
    "TIME ZONE": "TimeZone",
    "TRANSACTION ISOLATION LEVEL": "transaction_isolation",
    "SESSION AUTHORIZATION": "session_authorization",
}
_NILADIC = ("CURRENT_", "LOCALTIME")
"""The starts of the functions that need no parentheses."""


@dataclass(frozen=True)
class SetSettings(SessionChange):
    values: Mapping[str, str | None]
    local: bool = False
    verb: str = "SET"

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb.OTHER, self.verb)

    def run(self, session: Session, binds: Binds) -> Result:
        if list(self.values) != ["client_style"]:  # which is snowpond's own
            session.allow_postgres(f"{self.verb} of one of PostgreSQL's settings")
        for name, value in self.values.items():
            ClientSettings.of(session).set(name, value, local=self.local)
        return Result.status()


@dataclass(frozen=True)
class SetVariableNamedAsSetting(SetVariables):
    """In Snowflake's dialect, `SET search_path = 'x'` sets a variable. The client may have meant the setting."""

    def run(self, session: Session, binds: Binds) -> Result:
        result, [name] = super().run(session, binds), self.names
        if name == "APPLICATION_NAME":  # drivers send it, and it is only a label
            ClientSettings.of(session).set(name, str(session.variable(name).value))
        elif name != "TIMEZONE":  # a likely name for a variable
            session.notice(f"This set the variable ${name}. To change the setting, write SET {name.lower()} TO ...")
        return result


@dataclass(frozen=True)
class ResetAll(SessionChange):
    statement_kind = StatementKind(Verb.OTHER, "RESET")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("RESET")
        ClientSettings.of(session).reset_all()
        return Result.status()


@dataclass(frozen=True)
class ShowSetting(ReadOnlyStatement):
    name: str | None
    """None for all of them."""

    statement_kind = StatementKind(Verb.SHOW)

    def run(self, session: Session, binds: Binds) -> Result:
        if (self.name or "").lower() != "client_style":
            session.allow_postgres("SHOW of one of PostgreSQL's settings")
        settings = ClientSettings.of(session)
        if self.name:
            return Result.table([ResultColumn(find(self.name).name, TEXT, quoted=True)], [(settings.get(self.name),)])
        rows = [(SETTINGS[key].name, settings.get(key), None) for key in sorted(SETTINGS)]
        return Result.table(result_columns("name, setting, description"), rows)


@dataclass(frozen=True)
class Discard(SessionChange):
    """A pool sends DISCARD ALL so that the connection's next user finds it as new."""

    what: str

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb.OTHER, f"DISCARD {self.what}")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("DISCARD")
        if session.transaction:
            raise invalid("DISCARD cannot run inside a transaction", Condition.IN_TRANSACTION)
        if self.what in ("ALL", "TEMP", "TEMPORARY"):
            lifetimes.drop_temporary_objects(session)
        if self.what == "ALL":
            client = Connection.of(session, "DISCARD ALL")
            client.close_cursors(even_held=True)
            client.statements.clear()
            session.variables.clear()
            session.parameters.restore(client.first_parameters)
            principal, warehouse, namespace = client.first_place
            session.use_principal(principal)
            session.use_warehouse(warehouse)
            session.use_namespace(namespace)
            ClientSettings.of(session).reset_all()
        return Result.status()


@dataclass(frozen=True)
class Unlisten(Statement):
    """LISTEN is refused, so there is never anything to stop."""

    CHECKS = Checks.NOTHING

    statement_kind = StatementKind(Verb.OTHER, "UNLISTEN")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("UNLISTEN")
        return Result.status()


@statement("SET", special_case=True)
def parse_set_setting(reader: Reader) -> Statement | None:
    """Leaves `SET name = value` to Snowflake's variables, unless the name is a setting's."""
    scope = None if reader.peek(1) in ("=", "TO") else reader.accept("SESSION", "LOCAL")
    local = scope == "LOCAL"
    if reader.peek(1) != "=":
        if about := reader.accept("CHARACTERISTICS AS TRANSACTION", "TRANSACTION"):
            return _transaction_modes(reader, prefix="" if about == "TRANSACTION" else "default_")
        if reader.accept("TIME ZONE"):
            return SetSettings({"TimeZone": None if reader.accept("LOCAL") else _value(reader)}, local)
        if word := reader.accept("NAMES", "SCHEMA"):
            return SetSettings({"client_encoding" if word == "NAMES" else "search_path": _value(reader)}, local)
        if reader.at("ROLE", "AUTHORIZATION", "SESSION AUTHORIZATION", "CONSTRAINTS"):
            raise reader.refuse("SET")
    if not (scope or reader.peek(1) == "TO"):
        if reader.peek().lower() not in SETTINGS:
            return None
        if _assigns_variable(reader):
            variable, _ = reader.identifier(), reader.expect("=")
            return SetVariableNamedAsSetting([variable.text], reader.expression())
    name = reader.identifier().text.lower()
    reader.expect("=", "TO")
    return SetSettings({name: _value(reader)}, local)


@statement("SHOW")
def parse_show(reader: Reader) -> Statement | None:
    if len(reader.words) == 2 and reader.accept("ALL"):
        return ShowSetting(None)
    if phrase := reader.accept(*_PHRASES):
        return ShowSetting(_PHRASES[phrase])
    return ShowSetting(reader.advance().text) if reader.token and reader.token.text.lower() in SETTINGS else None


@statement("RESET")
def parse_reset(reader: Reader) -> Statement:
    if reader.accept("ALL"):
        return ResetAll()
    phrase = reader.accept(*_PHRASES)
    return SetSettings({_PHRASES[phrase] if phrase else reader.identifier().text.lower(): None}, verb="RESET")


@statement("DISCARD")
def parse_discard(reader: Reader) -> Statement:
    return Discard(reader.expect("ALL", "PLANS", "SEQUENCES", "TEMPORARY", "TEMP"))


@statement("UNLISTEN")
def parse_unlisten(reader: Reader) -> Statement:
    if not reader.accept("*"):
        reader.identifier()
    return Unlisten()


@session_function("CURRENT_SETTING", TEXT, BOOLEAN, returns=TEXT)
def current_setting(session: Session, name: str | None, missing_ok: bool | None = False) -> str | None:
    session.allow_postgres("CURRENT_SETTING")
    is_missing = name is None or (missing_ok and name.lower() not in SETTINGS)
    return None if is_missing else ClientSettings.of(session).get(name or "")


@session_function("SET_CONFIG", TEXT, TEXT, BOOLEAN, returns=TEXT)
def set_config(session: Session, name: str | None, value: str | None, is_local: bool | None) -> str:
    session.allow_postgres("SET_CONFIG")
    settings = ClientSettings.of(session)
    settings.set(name or "", value, local=bool(is_local))
    return settings.get(name or "")


@session_function("VERSION", returns=TEXT)
def version(session: Session) -> str:
    session.allow_postgres("VERSION")
    return f"PostgreSQL {VERSION} (snowpond)"


@session_function("PG_BACKEND_PID", returns=BIGINT)
def backend_pid(session: Session) -> int:
    session.allow_postgres("PG_BACKEND_PID")
    return session.id


@session_function("PG_ADVISORY_UNLOCK_ALL", returns=TEXT)
def unlock_all(session: Session) -> str:
    """Advisory locks are refused, so none is ever held."""
    session.allow_postgres("PG_ADVISORY_UNLOCK_ALL")
    return ""


def _assigns_variable(reader: Reader) -> bool:
    """Whether `SET <setting> = ...` is valid on Snowflake, and the session's dialect takes it so."""
    if reader.environment.dialect is Dialect.POSTGRES or reader.at("CLIENT_STYLE"):  # which is snowpond's own
        return False
    value, after = reader.peek(2), reader.peek(3)
    is_bare_word = value.isidentifier() and value not in ("TRUE", "FALSE", "NULL") and not value.startswith(_NILADIC)
    return not (after == "," or (is_bare_word and len(reader.words) == 4))


def _transaction_modes(reader: Reader, prefix: str) -> Statement:
    start = reader.index
    read_only = read_transaction_modes(reader)
    if reader.index == start:
        raise reader.unexpected("ISOLATION LEVEL, READ ONLY or READ WRITE")
    is_stated = read_only or "WRITE" in reader.words[start:]
    return SetSettings({f"{prefix}transaction_read_only": "on" if read_only else "off"} if is_stated else {})


def _value(reader: Reader) -> str | None:
    def item() -> str:
        if reader.at_string():
            return reader.string()
        if reader.at_number() or reader.at("-", "+"):
            return str(reader.integer())
        reader.identifier()
        return reader.text_of(slice(reader.index - 1, reader.index))

    return None if reader.accept("DEFAULT") else ", ".join(reader.listed(item))
