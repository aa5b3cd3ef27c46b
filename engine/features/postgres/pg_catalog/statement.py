"""Tells a query on PostgreSQL's catalogs from one of Snowflake's, and runs it."""

from dataclasses import dataclass, field

from sqlglot import exp

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import SqlType
from snowpond.engine.features.postgres.pg_catalog import results
from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA, PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.translation.parsing import name_of, parse
from snowpond.engine.features.postgres.pg_catalog.translation.plans import CatalogPlan, plan
from snowpond.engine.features.postgres.pg_catalog.translation.sources import relation_named
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Relation, Schema
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, read_statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader

_SNOWFLAKE_MAY_KNOW = (
    Condition.UNSUPPORTED,
    Condition.UNDEFINED_FUNCTION,
    Condition.UNDEFINED_COLUMN,
    Condition.TYPE_MISMATCH,
)


@dataclass(frozen=True)
class CatalogQuery(Statement):
    CHECKS = Checks.LOOKUP

    tree: exp.Expr
    marks: frozenset[str]
    """The words that show it to be PostgreSQL's."""
    as_snowflake: Statement | None
    """The same text read as Snowflake's SQL, if it can be."""
    _plans: dict[tuple[SqlType, ...], CatalogPlan] = field(default_factory=dict, compare=False)

    statement_kind = StatementKind(Verb.SELECT)

    def run(self, session: Session, binds: Binds) -> Result:
        chosen = self._chosen(session, binds)
        if isinstance(chosen, Statement):
            return chosen.run(session, binds)
        if self.marks != {INFORMATION_SCHEMA}:
            session.allow_postgres("a query on PostgreSQL's catalogs")
        return Result.table(_outputs(chosen), results.rows(chosen, session, binds))

    def describe(self, session: Session, binds: Binds) -> Description:
        chosen = self._chosen(session, binds)
        if isinstance(chosen, Statement):
            return chosen.describe(session, binds)
        return Description(_outputs(chosen), {at: results.parameter_type(t) for at, t in chosen.inferred.items()})

    def _chosen(self, session: Session, binds: Binds) -> CatalogPlan | Statement:
        if self.as_snowflake and self._names_own_object(session):
            return self.as_snowflake
        key = tuple(value.type for value in binds.positional)
        try:
            if key not in self._plans:
                self._plans[key] = plan(self.tree, binds)
        except SqlError as error:
            if self.as_snowflake and self.marks == {INFORMATION_SCHEMA} and error.is_a(*_SNOWFLAKE_MAY_KNOW):
                return self.as_snowflake
            raise
        return self._plans[key]

    def _names_own_object(self, session: Session) -> bool:
        """A user's table or function wins over one of PostgreSQL's, unless `pg_catalog` is written."""
        if PG_CATALOG in self.marks or not session.namespace.schema:
            return False
        lookup, names = session.lookup, [Ident(mark.upper()) for mark in self.marks]
        schemas = (
            [session.namespace.schema, "PUBLIC"] if session.dialect is Dialect.SNOWFLAKE else [session.namespace.schema]
        )
        found = filter(None, (lookup.find(Schema, Name.exactly(schema)) for schema in schemas))
        return any(lookup.child(s.id, kind, name) for s in found for kind in (Relation, UserFunction) for name in names)


def read_catalog_query(reader: Reader, marks: frozenset[str]) -> Statement | None:
    if marks == {INFORMATION_SCHEMA} and reader.environment.dialect is Dialect.SNOWFLAKE:
        return None
    try:
        tree = parse(reader.text)
    except SqlError:
        return None
    if reader.environment.dialect is Dialect.SNOWFLAKE and marks <= _names_defined(tree):
        return None
    if not _reads_only_catalogs(tree, marks):
        return None
    try:
        as_snowflake = None if PG_CATALOG in marks else read_statement(reader, pre_parsers=False)
    except SqlError:
        as_snowflake = None
    reader.index = len(reader.tokens)
    return CatalogQuery(tree, marks, as_snowflake)


def _names_defined(tree: exp.Expr) -> set[str]:
    """Those of the query's own CTEs and columns, which hide PostgreSQL's."""
    columns = (column.name for alias in tree.find_all(exp.TableAlias) for column in alias.columns)
    return {name.lower() for name in (*columns, *(each.alias for each in tree.find_all(exp.CTE, exp.Alias)))}


def _reads_only_catalogs(tree: exp.Expr, marks: frozenset[str]) -> bool:
    common = {name_of(each.args["alias"].this) for each in tree.find_all(exp.CTE)}
    tables = [table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier)]
    named = [table for table in tables if table.db or name_of(table.this) not in common]
    is_missing_catalog = PG_CATALOG in marks and all(
        t.name.lower().startswith("pg_") or relation_named(t) for t in named
    )
    return is_missing_catalog or all(map(relation_named, named))


def _outputs(chosen: CatalogPlan) -> list[ResultColumn]:
    return [results.result_column(each.name, each.type) for each in chosen.fields]
