"""USE, ALTER SESSION, and session variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import Value
from snowpond.engine.catalog.lookup import missing_as_unusable
from snowpond.engine.commands.session.queries import Select
from snowpond.engine.compiler.binder.planning import evaluate
from snowpond.engine.compiler.binder.relations import is_system_schema
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.identity import Namespace
from snowpond.engine.model.objects import CatalogObject, Database, Role, Schema, Warehouse
from snowpond.engine.model.parameters import SESSION, parameter_for
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.bootstrap import mentioned, usable_role
from snowpond.engine.runtime.dispatch import Checks, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader

_USABLE: dict[str, type[CatalogObject]] = {"DATABASE": Database, "SCHEMA": Schema, "WAREHOUSE": Warehouse, "ROLE": Role}


@dataclass(frozen=True)
class SessionChange(Statement):
    """A statement that changes the session, which a procedure with owner's rights may not do."""

    CHECKS = Checks.NOTHING


@dataclass(frozen=True)
class Use(SessionChange):
    CHECKS = Checks.ITSELF
    IS_CORE = True

    kind: type[CatalogObject]
    name: Name

    statement_kind = StatementKind(Verb.USE)

    @missing_as_unusable()
    def run(self, session: Session, binds: Binds) -> Result:
        *_, database, last = session.namespace.database, *(part.text for part in self.name.parts)
        if self.kind is Role:
            session.use(usable_role(session, self.name))
        elif self.kind is Schema and len(self.name.parts) <= 2 and is_system_schema(database, last):
            holder = database if database == "SNOWFLAKE" else session.lookup.parent(Schema, self.name).name
            session.use_namespace(Namespace(holder, last))
        elif self.kind is Database and str(self.name) == "SNOWFLAKE" and not session.lookup.find(Database, self.name):
            session.use_namespace(Namespace(last, None))
        else:
            find = partial(mentioned, session) if self.kind is Warehouse else session.lookup.get
            target = find(self.kind, self.name)
            session.require(target, Privilege.USAGE)
            session.use(target)
        return Result.status()


@dataclass(frozen=True)
class AlterSession(SessionChange):
    IS_CORE = True

    options: Options
    unset: Sequence[str] = ()

    statement_kind = StatementKind(Verb.ALTER_SESSION)

    def run(self, session: Session, binds: Binds) -> Result:
        options = self.options.copy()
        values = {name: parameter_for(SESSION, name).take(options) for name in self.options.values}
        unset = [parameter_for(SESSION, name).name for name in self.unset]
        for entry in map(str.strip, str(values.get("SEARCH_PATH", "")).split(",")):
            if entry.upper() not in ("", "$CURRENT", "$PUBLIC"):
                session.lookup.get(Schema, Name.parse(entry))
        if "AUTOCOMMIT" in (*values, *unset):
            session.transactions.commit()
        session.parameters.set(values)
        session.parameters.unset(*unset)
        return Result.status()


@dataclass(frozen=True)
class SetVariables(SessionChange):
    CHECKS = Checks.PLAN

    names: Sequence[str]
    source: exp.Expr

    statement_kind = StatementKind(Verb.SET)

    def run(self, session: Session, binds: Binds) -> Result:
        values = self._values(session, binds)
        if len(values) != len(self.names):
            raise invalid(f"SET has {len(self.names)} variables and {len(values)} values", Condition.SYNTAX)
        session.variables.update(zip(self.names, values, strict=True))
        return Result.status()

    def _values(self, session: Session, binds: Binds) -> list[Value]:
        if len(self.names) == 1 or not isinstance(self.source, exp.Subquery):
            nodes = self.source.expressions if isinstance(self.source, exp.Tuple) else [self.source]
            return [evaluate(session, node, binds) for node in nodes]
        result = Select(self.source).run(session, binds)
        rows = list(result.rows()) or [(None,) * len(result.columns)]
        if len(rows) > 1:
            raise invalid("Single-row subquery returns more than one row", Condition.SUBQUERY_ROWS)
        return [Value(value, column.type) for value, column in zip(rows[0], result.columns, strict=True)]


@dataclass(frozen=True)
class UnsetVariables(SessionChange):
    names: Sequence[str]

    statement_kind = StatementKind(Verb.UNSET)

    def run(self, session: Session, binds: Binds) -> Result:
        for name in self.names:
            session.variable(name)
        for name in self.names:
            session.variables.pop(name, None)
        return Result.status()


@statement("USE")
def parse_use(reader: Reader) -> Statement:
    word = reader.accept(*_USABLE) if len(reader.words) > 2 and reader.peek(1) != "." else None
    name = reader.name_or_string()
    return Use(_USABLE[word] if word else Schema if len(name.parts) > 1 else Database, name)


@statement("ALTER SESSION SET")
def parse_alter_session(reader: Reader) -> Statement:
    options = Options.read(reader, "the session")
    if not options.values:
        raise reader.unexpected("parameter = value")
    return AlterSession(options)


@statement("ALTER SESSION UNSET")
def parse_unset_parameters(reader: Reader) -> Statement:
    return AlterSession(Options("the session", {}), reader.listed(reader.word))


@statement("SET")
def parse_set(reader: Reader) -> Statement:
    names = _read_variables(reader)
    reader.expect("=")
    return SetVariables(names, reader.expression())


@statement("UNSET")
def parse_unset(reader: Reader) -> Statement:
    return UnsetVariables(_read_variables(reader))


def _read_variables(reader: Reader) -> list[str]:
    names = reader.parenthesized(reader.identifier) if reader.at("(") else [reader.identifier()]
    return [name.text for name in names]
