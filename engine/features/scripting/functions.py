"""Functions whose body is a block."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT, Kind, SqlType, Value
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.datetimes.fractions import to_microsecond
from snowpond.engine.compiler.conversions.rules import cast_exactly, with_room_for
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import nanoseconds, sql, values
from snowpond.engine.features.routines.callbacks import CallbackLanguage, callback, text_list
from snowpond.engine.features.routines.routine import SCRIPTING, Routine, UserFunction, language
from snowpond.engine.features.scripting.blocks import nodes
from snowpond.engine.features.scripting.blocks.frames import Variable
from snowpond.engine.features.scripting.blocks.interpreter import run_block
from snowpond.engine.features.scripting.blocks.parser import body_of, lenient_uses_in
from snowpond.engine.features.scripting.blocks.raising import keeping_exceptions_private
from snowpond.engine.features.scripting.procedures.activations import nested
from snowpond.engine.features.scripting.values import convert
from snowpond.engine.features.telemetry.recording import traced
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session

_NOT_IN_FUNCTIONS = (nodes.Sql, nodes.DeclareResultSet, nodes.DeclareProcedure)
_AS_TEXT = {
    Kind.BINARY: "hex($1)",
    Kind.TIMESTAMP_TZ: "struct_extract($1, 'utc') || '|' || struct_extract($1, 'minutes')",
}


@language(UserFunction, SCRIPTING)
class ScriptingFunctions(CallbackLanguage):
    def check(self, session: Session, routine: Routine) -> None:
        if routine.returns is None:
            raise invalid("A function whose body is a block cannot return a table")
        session.allow_all(lenient_uses_in(routine))
        for node in _descendants(body_of(routine)):
            if isinstance(node, _NOT_IN_FUNCTIONS) or (isinstance(node, nodes.Formula) and node.tree.find(exp.Select)):
                message = "A function's block can hold no SQL statement, cursor, RESULTSET or procedure"
                raise invalid(message, Condition.SYNTAX).at(node.position)

    def value(self, function: UserFunction, arguments: Sequence[BoundExpr], scope: Scope) -> BoundExpr:
        assert function.returns
        context, wide = scope.context, _crossing(function.returns)
        returned = callback(context, function, text_list([_as_text(value) for value in arguments]))
        type_ = with_room_for(
            context, function.returns, [BoundExpr(returned, TEXT), *(v for v in arguments if v.type.nanos)]
        )
        return cast_exactly(context, BoundExpr(values.from_text(returned, wide), wide), type_)

    def run_batch(self, session: Session, function: UserFunction, inputs: Sequence[str]) -> Sequence[str | None]:
        with nested(session), keeping_exceptions_private(), traced(session, function):
            return [_call(session, function, row) for row in _rows(session, function, inputs)]


def _crossing(type_: SqlType) -> SqlType:
    return type_.widened() if type_.allows_nanos else type_


def _as_text(value: BoundExpr) -> sql.Tree:
    text = sql.cast(sql.template(_AS_TEXT.get(value.kind, "$1"), to_microsecond(value).tree), TEXT)
    return nanoseconds.written(text, value.tree, value.type)


def _call(session: Session, function: UserFunction, row: Row) -> str | None:
    arguments = {
        each.name: Variable(Value(value, _crossing(each.type)))
        for each, value in zip(function.arguments, row, strict=True)
    }
    returned = run_block(session, body_of(function), arguments)
    assert function.returns and isinstance(returned, Value)
    return values.to_text(*convert(session, returned, function.returns))


def _rows(session: Session, function: UserFunction, inputs: Sequence[str]) -> list[Row]:
    if not (types := [_crossing(argument.type) for argument in function.arguments]):
        return [()] * len(inputs)
    query = values.rows_from_text(sql.parameter("rows"), types, [f"a{index}" for index in range(len(types))])
    with session.cursor() as cursor:
        return values.python_rows(cursor.run(query, {"rows": f"[{','.join(inputs)}]"}), types)


def _descendants(part: object) -> Iterator[nodes.Node]:
    if isinstance(part, nodes.Node):
        yield part
        part = [getattr(part, field.name) for field in fields(part)]
    if isinstance(part, list | tuple):
        for item in part:
            yield from _descendants(item)
