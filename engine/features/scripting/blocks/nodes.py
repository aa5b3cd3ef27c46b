"""The tree of a block. Names are as stored, and positions count from the start of the block's text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from snowpond.engine.base.errors import Position
from snowpond.engine.base.types import SqlType
from snowpond.engine.model.results import ResultColumn


@dataclass(frozen=True)
class Node:
    position: Position


@dataclass(frozen=True)
class Sql(Node):
    text: str
    """Without its INTO clause."""
    into: Sequence[str] = ()
    is_async: bool = False


@dataclass(frozen=True)
class Formula(Node):
    tree: exp.Expr


Expression: TypeAlias = Formula | Sql
"""As an expression, `Sql` is a CALL."""
Body: TypeAlias = Sequence[Node]


class BuiltInException(StrEnum):
    STATEMENT_ERROR = "STATEMENT_ERROR"
    EXPRESSION_ERROR = "EXPRESSION_ERROR"
    OTHER = "OTHER"


@dataclass(frozen=True, eq=False)
class DeclaredException:
    """Two declarations are different exceptions, even under one name."""

    name: str
    code: int
    message: str


ExceptionKind: TypeAlias = BuiltInException | DeclaredException


class Handler(NamedTuple):
    catches: Sequence[ExceptionKind]
    continues: bool
    body: Body


@dataclass(frozen=True)
class Block(Node):
    declarations: Body
    body: Body
    handlers: Sequence[Handler]


@dataclass(frozen=True)
class DeclareVariable(Node):
    name: str
    type: SqlType | None
    initial: Expression | None


@dataclass(frozen=True)
class DeclareResultSet(Node):
    name: str
    query: Sql | None


@dataclass(frozen=True)
class DeclareCursor(Node):
    name: str
    source: Sql | str
    """A query, or the name of a RESULTSET."""


@dataclass(frozen=True)
class DeclareProcedure(Node):
    name: str
    parameters: Sequence[ResultColumn]
    returns: SqlType | Sequence[ResultColumn]
    body: Block


@dataclass(frozen=True)
class Assign(Node):
    name: str
    value: Expression


@dataclass(frozen=True)
class Log(Node):
    call: Expression


@dataclass(frozen=True)
class AssignResultSet(Node):
    name: str
    query: Sql


@dataclass(frozen=True)
class Branch(Node):
    """IF or CASE. With a `subject`, each arm has a value to compare it with, and not a condition."""

    subject: Expression | None
    arms: Sequence[tuple[Expression, Body]]
    otherwise: Body


@dataclass(frozen=True)
class Loop(Node):
    body: Body
    label: str | None


@dataclass(frozen=True)
class ConditionalLoop(Loop):
    """WHILE, REPEAT, or with neither condition LOOP."""

    holds_before: Expression | None = None
    holds_at_end: Expression | None = None


@dataclass(frozen=True)
class CountedLoop(Loop):
    counter: str
    first: Expression
    last: Expression
    reverse: bool


@dataclass(frozen=True)
class RowLoop(Loop):
    record: str
    source: Sql | str
    """A query, or the name of a cursor or RESULTSET."""


@dataclass(frozen=True)
class Jump(Node):
    breaks: bool
    label: str | None


@dataclass(frozen=True)
class Open(Node):
    cursor: str
    using: Sequence[Expression]


@dataclass(frozen=True)
class Fetch(Node):
    cursor: str
    into: Sequence[str]


@dataclass(frozen=True)
class Close(Node):
    cursor: str


@dataclass(frozen=True)
class Await(Node):
    result_set: str | None


@dataclass(frozen=True)
class Raise(Node):
    exception: DeclaredException | None


@dataclass(frozen=True)
class Return(Node):
    value: Expression | None


@dataclass(frozen=True)
class ReturnTable(Node):
    source: str
    """A cursor or RESULTSET."""


@dataclass(frozen=True)
class Nothing(Node):
    pass
