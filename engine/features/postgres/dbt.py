"""The two places where dbt-postgres counts on behaviour of PostgreSQL's that Snowflake does not share."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.types import BIGINT
from snowpond.engine.compiler.binder.calls import Call, apply
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.functions.dates.arithmetic import whole
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.expressions.dates import part_taken
from snowpond.engine.features.postgres.settings import ClientSettings
from snowpond.engine.runtime.session import Session


def is_atomic_script(session: Session, texts: Sequence[str]) -> bool:
    """Whether these statements, sent as one query, are DML of dbt's that must happen together: a DELETE and its INSERT.

    dbt began a transaction for them, and does not know that creating its temporary table committed that.
    """
    if len(texts) < 2 or session.dialect is not Dialect.POSTGRES:
        return False
    is_from_dbt = ClientSettings.of(session).get("application_name") == "dbt"
    return is_from_dbt and all(session.parse(text).statement_kind.is_dml for text in texts)


@expression_rule(exp.Add, special_case=True)
def bind_weeks_between(node: exp.Add, scope: Scope) -> BoundExpr | None:
    """`(b::date - a::date) / 7 + CASE WHEN date_part('dow', ...) <= ...` counts on `/` dropping the remainder.

    Snowflake's `/` keeps it, so this one formula is known by its shape, and only in PostgreSQL's dialect.
    """
    if scope.context.dialect is Dialect.SNOWFLAKE:
        return None
    match node:
        case exp.Add(
            this=exp.Div(this=exp.Paren(this=exp.Sub(this=exp.Cast(), expression=exp.Cast()) as days), expression=week),
            expression=exp.Case(args={"ifs": [exp.If(this=exp.LTE(this=weekday))]}) as correction,
        ) if week == exp.Literal.number(7) and part_taken(weekday) == "dow":
            scope.context.allow_postgres("dbt's datediff in weeks")
            weeks = sql.template("$1 // 7", whole(Call("/", scope), bind(days, scope)).tree)
            return apply("+", scope, BoundExpr(weeks, BIGINT), correction)
    return None
