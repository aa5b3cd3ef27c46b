"""`a ->> b`: statements that run in turn, and read earlier results as `FROM $1`."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import TEXT, Value
from snowpond.engine.commands.session.queries import Select
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_aliased, special_source
from snowpond.engine.compiler.binder.table_functions import bind_table_function
from snowpond.engine.duck import sql
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, ReadOnlyStatement, Statement, is_verb, pre_parser
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import nesting_change, only

_PIPE = "->>"


@dataclass(frozen=True)
class Chain(Statement):
    CHECKS = Checks.INNER
    ENDS_TRANSACTIONS = True  # or not: that is for each link to say

    links: Sequence[str]

    statement_kind = StatementKind(Verb.MULTI_STATEMENT)

    def run(self, session: Session, binds: Binds) -> Result:
        return replace(session.execute(self.links[-1], self._run_all_but_last(session, binds)))

    def describe(self, session: Session, binds: Binds) -> Description:
        if not all(isinstance(session.parse(link), Select | ReadOnlyStatement) for link in self.links[:-1]):
            raise unsupported("Describing a chain of statements that changes something, before it has run,")
        binds = self._run_all_but_last(session, binds)
        return session.parse(self.links[-1], binds).describe(session, binds)

    def _run_all_but_last(self, session: Session, binds: Binds) -> Binds:
        """Returns the binds for the last link, in which `$n` is the id of the nth statement before it."""
        binds, ids = replace(binds, dollars=False), list[str]()
        for link in self.links[:-1]:
            ids.insert(0, session.execute(link, binds).query_id)
            binds = replace(binds, named={**binds.named, **{f"${n}": Value(id_, TEXT) for n, id_ in enumerate(ids, 1)}})
        return binds


@pre_parser
def parse_chain(reader: Reader) -> Statement | None:
    if _PIPE not in reader.text or ";" in reader.words or _holds_statements(reader.words):
        return None
    links, first, depth = [], 0, 0
    for index, token in enumerate(reader.tokens):
        depth += nesting_change(token)
        # Before anything but a statement, it is PostgreSQL's operator on JSON.
        if (
            reader.words[index] == _PIPE
            and depth == 0
            and index > first
            and _starts_statement(reader.words[index + 1 :])
        ):
            links.append(reader.text_of(slice(first, index)))
            first = index + 1
    if not links:
        return None
    reader.index = len(reader.tokens)
    return Chain([*links, reader.text_of(slice(first, reader.index))])


@special_source
def earlier_result(node: exp.Expr, scope: Scope) -> sql.Tree | None:
    if not (isinstance(node, exp.Table) and isinstance(node.this, exp.Parameter) and node.this.name.isdecimal()):
        return None
    only(node, "this", "alias", "joins")
    query_id = scope.context.binds.find(f"${node.this.name}")
    if query_id is None:
        raise invalid(f"${node.this.name} in FROM names no earlier statement of a ->> chain", Condition.UNDEFINED_TABLE)
    scan = exp.Anonymous(this="RESULT_SCAN", expressions=[exp.Literal.string(query_id.value)])
    return add_aliased(bind_table_function(Name.exactly("RESULT_SCAN"), scan, scope), (), node, scope)


def _holds_statements(words: Sequence[str]) -> bool:
    """Then a chain in it is part of its body."""
    return words[0] in ("CREATE", "ALTER") and not {"TASK", "ALERT"}.isdisjoint(words[1:4])


def _starts_statement(words: Sequence[str]) -> bool:
    first = next((word for word in words if word != "("), "")
    return is_verb(first)
