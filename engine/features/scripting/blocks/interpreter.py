"""Walks a block's tree.

A handler is looked for where its statement failed, before anything unwinds, since a CONTINUE handler goes on from
there. What then leaves a statement is a `_Transfer`, never an error, so no handler sees one exception twice.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import INT, NULL, TEXT, Value
from snowpond.engine.features.scripting.blocks import nodes
from snowpond.engine.features.scripting.blocks.evaluator import Evaluator
from snowpond.engine.features.scripting.blocks.frames import (
    BlockCursor,
    Frame,
    Holder,
    LocalProcedure,
    Record,
    ResultSet,
    Variable,
)
from snowpond.engine.features.scripting.blocks.nodes import BuiltInException
from snowpond.engine.features.scripting.blocks.raising import Raised, error_variables, failing_as
from snowpond.engine.features.scripting.faults import is_catchable
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.results import Result
from snowpond.engine.runtime.session import Session

Outcome: TypeAlias = Value | Result
_NO_VALUE = Value(None, NULL)


def run_block(session: Session, block: nodes.Block, names: Mapping[str, Holder], outer: Binds = NO_BINDS) -> Outcome:
    """What the block returns, with `names` in scope. An exception that it does not catch is a `Raised`."""
    interpreter = _Interpreter(session, outer)
    try:
        interpreter.step(block, Frame(names={**error_variables(None), **names, **interpreter.evaluator.status}))
    except _Returning as returning:
        return returning.outcome
    except _Uncaught as uncaught:
        raise uncaught.raised from None
    return _NO_VALUE


class _Transfer(Exception):
    """Control goes elsewhere."""


@dataclass
class _Returning(_Transfer):
    outcome: Outcome


@dataclass
class _Jumping(_Transfer):
    breaks: bool
    label: str | None = None


@dataclass
class _Exiting(_Transfer):
    frame: Frame
    handler: nodes.Handler
    raised: Raised


@dataclass
class _Uncaught(_Transfer):
    raised: Raised


class _Interpreter:
    def __init__(self, session: Session, outer: Binds) -> None:
        self.session = session
        self.evaluator = Evaluator(session, outer)
        self.handling: list[Raised] = []
        self.jobs: list[ResultSet] = []

    def run(self, body: nodes.Body, frame: Frame) -> None:
        for node in body:
            self.step(node, frame)

    def step(self, node: nodes.Node, frame: Frame) -> None:
        self.session.check_cancelled()
        try:
            with failing_as(BuiltInException.STATEMENT_ERROR, node.position):
                self.perform(node, frame)
        except Raised as raised:
            self.deliver(raised, frame)

    def deliver(self, raised: Raised, frame: Frame) -> None:
        is_in_loop = False
        for each in frame.chain():
            if handler := next(filter(raised.is_for, each.handlers), None):
                if not handler.continues:
                    raise _Exiting(each, handler, raised)
                self.handle(each, handler, raised)
                if is_in_loop:
                    raise _Jumping(breaks=False)
                return
            is_in_loop |= each.is_loop
        raise _Uncaught(raised)

    def handle(self, frame: Frame, handler: nodes.Handler, raised: Raised) -> None:
        self.handling.append(raised)
        try:
            self.run(handler.body, Frame(replace(frame, handlers=()), error_variables(raised.cause)))
        finally:
            self.handling.pop()

    def perform(self, node: nodes.Node, frame: Frame) -> None:
        evaluator = self.evaluator
        match node:
            case nodes.Sql():
                self.fill(ResultSet(""), node, frame)
            case nodes.Assign():
                variable = frame.holder(node.name, Variable)
                variable.value = evaluator.value(node.value, frame, variable.value.type)
            case nodes.Log():
                evaluator.value(node.call, frame)
            case nodes.AssignResultSet():
                self.fill(frame.holder(node.name, ResultSet), node.query, frame)
            case nodes.Branch():
                self.run(self.chosen(node, frame), Frame(frame))
            case nodes.Loop():
                self.loop(node, frame)
            case nodes.Jump():
                raise _Jumping(node.breaks, node.label)
            case nodes.Block():
                self.block(node, frame)
            case nodes.Open():
                self.open(
                    frame.holder(node.cursor, BlockCursor), [evaluator.value(value, frame) for value in node.using]
                )
            case nodes.Fetch():
                row = frame.holder(node.cursor, BlockCursor).fetch() or [_NO_VALUE] * len(node.into)
                for name, value in zip(node.into, row, strict=False):
                    frame.holder(name, Variable).assign(self.session, value)
            case nodes.Close():
                frame.holder(node.cursor, BlockCursor).close()
            case nodes.Await():
                self.await_(node, frame)
            case nodes.Raise(exception=nodes.DeclaredException() as exception):
                raise Raised.declared(exception, node.position)
            case nodes.Raise():
                raise self.handling[-1] if self.handling else invalid("RAISE needs a name outside an exception handler")
            case nodes.Return():
                raise _Returning(evaluator.value(node.value, frame) if node.value else _NO_VALUE)
            case nodes.ReturnTable():
                raise _Returning(_source_of_rows(node.source, frame).result)
            case _:
                self.declare(node, frame)

    def declare(self, node: nodes.Node, frame: Frame) -> None:
        match node:
            case nodes.DeclareVariable():
                value = Value(None, node.type or TEXT)
                try:
                    if node.initial and node.type:
                        value = self.evaluator.value(node.initial, frame, node.type)
                    elif node.initial:
                        value = self.evaluator.inferred(node.initial, frame)
                finally:  # a CONTINUE handler leads to statements that use it
                    frame.names[node.name] = Variable(value)
            case nodes.DeclareResultSet():
                frame.names[node.name] = result_set = ResultSet(node.name)
                if node.query:
                    self.fill(result_set, node.query, frame)
            case nodes.DeclareCursor():
                source = frame.holder(node.source, ResultSet) if isinstance(node.source, str) else node.source
                frame.names[node.name] = BlockCursor(node.name, source, frame)
            case nodes.DeclareProcedure():
                seen = Frame(names=frame.visible())
                frame.names[node.name] = seen.names[node.name] = LocalProcedure(node, seen)

    def block(self, node: nodes.Block, outer: Frame) -> None:
        frame = Frame(outer)
        for declaration in node.declarations:
            with failing_as(BuiltInException.STATEMENT_ERROR, declaration.position):
                self.declare(declaration, frame)
        frame.handlers = node.handlers
        try:
            self.run(node.body, frame)
        except _Exiting as exiting:
            if exiting.frame is not frame:
                raise
            self.handle(frame, exiting.handler, exiting.raised)

    def chosen(self, node: nodes.Branch, frame: Frame) -> nodes.Body:
        subject = node.subject and self.evaluator.value(node.subject, frame)
        for test, body in node.arms:
            if self.evaluator.matches(subject, test, frame) if subject else self.evaluator.holds(test, frame):
                return body
        return node.otherwise

    def loop(self, node: nodes.Loop, frame: Frame) -> None:
        for names in self.rounds(node, frame):
            try:
                self.run(node.body, Frame(frame, names, is_loop=True))
            except _Jumping as jumping:
                if jumping.label not in (None, node.label):
                    raise
                if jumping.breaks:
                    break

    def rounds(self, node: nodes.Loop, frame: Frame) -> Iterator[dict[str, Holder]]:
        """The loop's own names, once for each round."""
        match node:
            case nodes.ConditionalLoop():
                while node.holds_before is None or self.evaluator.holds(node.holds_before, frame):
                    names: dict[str, Holder] = {}
                    yield names
                    if node.holds_at_end and self.evaluator.holds(node.holds_at_end, Frame(frame, names)):
                        break
            case nodes.CountedLoop():
                yield from self.counted_rounds(node, frame)
            case nodes.RowLoop():
                yield from self.row_rounds(node, frame)

    def counted_rounds(self, node: nodes.CountedLoop, frame: Frame) -> Iterator[dict[str, Holder]]:
        first, last = (self.evaluator.value(bound, frame, INT).value for bound in (node.first, node.last))
        if first is None or last is None:
            return
        step, count = (-1, last) if node.reverse else (1, first)
        while count is not None and (count >= first if node.reverse else count <= last):
            counter = Variable(Value(count, INT))
            yield {node.counter: counter}
            count = None if counter.value.value is None else counter.value.value + step  # the body may assign to it

    def row_rounds(self, node: nodes.RowLoop, frame: Frame) -> Iterator[dict[str, Holder]]:
        source = _source_of_rows(node.source, frame) if isinstance(node.source, str) else node.source
        cursor = source if isinstance(source, BlockCursor) else BlockCursor("", source, frame)
        if cursor.opened is None:
            self.open(cursor, [])
        names = [column.name for column in cursor.result.columns]
        try:
            while (row := cursor.fetch()) is not None:
                yield {node.record: Record(dict(zip(names, row, strict=True)))}
        finally:
            cursor.close()

    def open(self, cursor: BlockCursor, using: list[Value]) -> None:
        if isinstance(cursor.source, nodes.Sql):
            cursor.open(self.evaluator.execute(cursor.source, cursor.frame, using))
        elif using:
            raise invalid("A cursor for a RESULTSET takes no USING", Condition.INVALID_ARGUMENT)
        else:
            cursor.open(cursor.source.result)

    def fill(self, result_set: ResultSet, query: nodes.Sql, frame: Frame) -> None:
        """An asynchronous job runs at once too, which is one of the orders that Snowflake may choose."""
        try:
            result_set.outcome = self.evaluator.execute(query, frame)
        except SqlError as error:
            if not (query.is_async and is_catchable(error)):
                raise
            result_set.outcome = error
        result_set.needs_await = query.is_async
        if query.is_async:
            self.jobs.append(result_set)
            self.evaluator.note(None)

    def await_(self, node: nodes.Await, frame: Frame) -> None:
        jobs = [frame.holder(node.result_set, ResultSet)] if node.result_set else self.jobs
        for job in jobs:
            job.needs_await = False
        self.jobs = [job for job in self.jobs if job.needs_await]
        for job in jobs:
            if isinstance(job.outcome, SqlError):
                raise job.outcome
            self.evaluator.note(job.outcome if node.result_set else None)


def _source_of_rows(name: str, frame: Frame) -> BlockCursor | ResultSet:
    found = frame.find(name)
    return found if isinstance(found, BlockCursor) else frame.holder(name, ResultSet)
