"""Parses a block, by recursive descent."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from sqlglot import exp

from snowpond.engine.base.errors import Condition, Position, SqlError, invalid
from snowpond.engine.base.leniency import LenientUse
from snowpond.engine.base.types import SqlType
from snowpond.engine.features.routines.routine import Routine
from snowpond.engine.features.scripting.blocks import nodes
from snowpond.engine.features.scripting.blocks.embedded import BeforeRunning, EmbeddedSql
from snowpond.engine.features.scripting.blocks.nodes import (
    Block,
    Body,
    BuiltInException,
    DeclaredException,
    Expression,
    Node,
)
from snowpond.engine.features.scripting.blocks.symbols import Symbol, Symbols
from snowpond.engine.features.scripting.telemetry import TELEMETRY_FUNCTIONS
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.splitter import begins_block

_EXCEPTION_CODES = range(-20999, -19999)
_CLOSING_WORDS = ("END", "EXCEPTION", "WHEN", "ELSE", "ELSEIF", "UNTIL")


def read_block(reader: Reader, arguments: Iterable[str] = ()) -> Block:
    """Read a block, or a lone statement as one, and its optional semicolon."""
    block = _Parser(reader, arguments).block(reader.position)
    reader.accept(";")
    return block


def body_of(routine: Routine) -> Block:
    return _stored_block(routine.body, tuple(argument.name for argument in routine.arguments))[0]


def lenient_uses_in(routine: Routine) -> Sequence[LenientUse]:
    """Parses the body, and gives what Snowflake would refuse in it."""
    return _stored_block(routine.body, tuple(argument.name for argument in routine.arguments))[1]


@lru_cache(maxsize=256)
def _stored_block(text: str, arguments: tuple[str, ...]) -> tuple[Block, Sequence[LenientUse]]:
    reader = Reader(text, BeforeRunning())
    block = read_block(reader, arguments)
    reader.end()
    return block, reader.lenient_uses


class _Parser:
    def __init__(self, reader: Reader, arguments: Iterable[str]) -> None:
        self.reader = reader
        self.symbols = Symbols(reader, arguments)
        self.sql = EmbeddedSql(reader, self.symbols)
        self.open_jumps: list[nodes.Jump] = []
        """Those whose loop has not been closed yet. A label comes only at a loop's end."""
        self.rules: dict[str, Callable[[Position], Node]] = {
            "LET": self.holder,
            "IF": self.if_,
            "CASE": self.case,
            "FOR": self.for_,
            "WHILE": self.while_,
            "REPEAT": self.repeat,
            "LOOP": lambda at: nodes.ConditionalLoop(at, *self.loop_body("LOOP")),
            **dict.fromkeys(("BREAK", "EXIT"), lambda at: self.jump(at, breaks=True)),
            **dict.fromkeys(("CONTINUE", "ITERATE"), lambda at: self.jump(at, breaks=False)),
            "OPEN": self.open,
            "FETCH": self.fetch,
            "CLOSE": lambda at: nodes.Close(at, self.symbols.read(Symbol.CURSOR)),
            "AWAIT": lambda at: nodes.Await(at, None if reader.accept("ALL") else self.symbols.read(Symbol.RESULT_SET)),
            "CANCEL": self.cancel,
            "RAISE": lambda at: nodes.Raise(at, None if reader.at(";") else self.symbols.read_exception()),
            "RETURN": self.return_,
            "NULL": nodes.Nothing,
        }

    def block(self, at: Position) -> Block:
        """The whole of a script or procedure, which no jump can leave."""
        outer, self.open_jumps = self.open_jumps, []
        block = self.inner_block(at) if self.reader.at("DECLARE", "BEGIN") else Block(at, (), [self.statement(at)], ())
        for jump in self.open_jumps:
            loop = f"a loop with the label {jump.label}" if jump.label else "a loop"
            raise invalid(f"{'BREAK' if jump.breaks else 'CONTINUE'} is not inside {loop}").at(jump.position)
        self.open_jumps = outer
        return block

    def inner_block(self, at: Position) -> Block:
        reader, declarations = self.reader, []
        handlers: list[nodes.Handler] = []
        with self.symbols.scope():
            if reader.accept("DECLARE"):
                while not reader.at("BEGIN"):
                    declarations.append(self.declaration(reader.position))
                    reader.expect(";")
            reader.expect("BEGIN")
            with self.symbols.scope():
                body = self.statements()
                if reader.accept("EXCEPTION"):
                    while not handlers or reader.at("WHEN"):
                        handlers.append(self.handler())
        reader.expect("END")
        return Block(at, declarations, body, handlers)

    def handler(self) -> nodes.Handler:
        reader = self.reader
        reader.expect("WHEN")
        catches: list[nodes.ExceptionKind] = []
        while not catches or reader.accept("OR"):
            built_in = reader.accept(*BuiltInException)
            catches.append(BuiltInException(built_in) if built_in else self.symbols.read_exception())
        continues = reader.accept("EXIT", "CONTINUE") == "CONTINUE"
        reader.expect("THEN")
        return nodes.Handler(catches, continues, self.body())

    def body(self) -> Body:
        with self.symbols.scope():
            return self.statements()

    def statements(self) -> Body:
        reader = self.reader
        statements: list[Node] = []
        while not statements or not (reader.done or reader.at(*_CLOSING_WORDS)):
            statements.append(self.statement(reader.position))
            reader.expect(";")
        return statements

    def statement(self, at: Position) -> Node:
        reader = self.reader
        if reader.peek(1) == ":=":
            name = self.symbols.read(Symbol.VARIABLE, Symbol.RESULT_SET)
            reader.expect(":=")
            if self.symbols.kind(name) is Symbol.RESULT_SET:
                return nodes.AssignResultSet(at, name, self.sql.enclosed())
            return nodes.Assign(at, name, self.sql.expression())
        if rule := self.rules.get(reader.peek()):
            reader.advance()
            return rule(at)
        if reader.peek() in TELEMETRY_FUNCTIONS:
            return nodes.Log(at, self.sql.expression())
        if reader.at("DECLARE") or begins_block(self.sql.words, reader.index):
            return self.inner_block(at)
        if reader.at(*_CLOSING_WORDS):
            raise reader.unexpected("a statement")
        return self.sql.enclosed() if reader.at("ASYNC") else self.sql.statement()

    def declaration(self, at: Position) -> Node:
        if self.reader.peek(1) not in ("EXCEPTION", "PROCEDURE"):
            return self.holder(at)
        name = self.reader.identifier().text
        rule = self.exception if self.reader.expect("EXCEPTION", "PROCEDURE") == "EXCEPTION" else self.procedure
        return rule(at, name)

    def holder(self, at: Position) -> Node:
        """A variable, cursor or RESULTSET. Its name is not in scope until its declaration ends."""
        reader = self.reader
        name = reader.identifier().text
        node: Node
        if reader.accept("CURSOR FOR"):
            source = self.symbols.read(Symbol.RESULT_SET) if reader.peek(1) == ";" else self.sql.statement()
            symbol, node = Symbol.CURSOR, nodes.DeclareCursor(at, name, source)
        elif reader.accept("RESULTSET"):
            query = self.sql.enclosed() if reader.accept(":=", "DEFAULT") else None
            symbol, node = Symbol.RESULT_SET, nodes.DeclareResultSet(at, name, query)
        else:
            type_ = None if reader.at(":=", "DEFAULT") else reader.data_type()
            initial = self.sql.expression() if reader.accept(":=", "DEFAULT") else None
            if type_ is None and isinstance(initial, nodes.Formula) and self.hides_type(initial.tree.unnest()):
                message = f"Variable '{name}' cannot have its type inferred from initializer"
                raise SqlError(message, Condition.UNTYPED_VARIABLE, hint="Give it a type.").at(at)
            symbol, node = Symbol.VARIABLE, nodes.DeclareVariable(at, name, type_, initial)
        self.symbols.declare(name, symbol)
        return node

    def hides_type(self, tree: exp.Expr) -> bool:
        if isinstance(tree, exp.Column) and (table := tree.args.get("table")):
            return self.symbols.kind(Ident.of(table).text) is Symbol.RECORD
        return isinstance(tree, exp.Null)

    def exception(self, at: Position, name: str) -> Node:
        reader, code, message = self.reader, -20000, ""
        if reader.accept("("):
            code = reader.integer()
            reader.expect(",")
            if not reader.at_string():
                raise reader.unexpected("a string")
            message = reader.string()
            reader.expect(")")
        if code not in _EXCEPTION_CODES:
            raise invalid(f"Invalid error code '{code}'. It must be between -20,999 and -20,000").at(at)
        self.symbols.declare(name, DeclaredException(name, code, message))
        return nodes.Nothing(at)

    def procedure(self, at: Position, name: str) -> Node:
        reader = self.reader
        self.symbols.declare(name, Symbol.PROCEDURE)
        parameters = reader.parenthesized(self.typed_name)
        reader.expect("RETURNS")
        returns: SqlType | Sequence[ResultColumn]
        returns = reader.parenthesized(self.typed_name) if reader.accept("TABLE") else reader.data_type()
        reader.expect("AS")
        with self.symbols.scope():
            for parameter in parameters:
                self.symbols.declare(parameter.name, Symbol.VARIABLE)
            return nodes.DeclareProcedure(at, name, parameters, returns, self.block(reader.position))

    def typed_name(self) -> ResultColumn:
        name = self.reader.identifier()
        return ResultColumn(name.text, self.reader.data_type(), name.quoted)

    def if_(self, at: Position) -> Node:
        arms = [self.arm(self.sql.condition)]
        while self.reader.accept("ELSEIF"):
            arms.append(self.arm(self.sql.condition))
        otherwise = self.body() if self.reader.accept("ELSE") else ()
        self.reader.expect("END IF")
        return nodes.Branch(at, None, arms, otherwise)

    def case(self, at: Position) -> Node:
        reader = self.reader
        subject = None if reader.at("WHEN") else self.sql.expression("WHEN")
        reader.expect("WHEN")
        arms = [self.arm(self.sql.expression)]
        while reader.accept("WHEN"):
            arms.append(self.arm(self.sql.expression))
        otherwise = self.body() if reader.accept("ELSE") else ()
        reader.expect("END CASE", "END")
        return nodes.Branch(at, subject, arms, otherwise)

    def arm(self, read_test: Callable[[str], Expression]) -> tuple[Expression, Body]:
        test = read_test("THEN")
        self.reader.expect("THEN")
        return test, self.body()

    def for_(self, at: Position) -> Node:
        reader = self.reader
        name = reader.identifier().text
        reader.expect("IN")
        start, reverse = reader.index, bool(reader.accept("REVERSE"))
        reader.skip("TO", "DO", "LOOP", ";")
        is_counted, reader.index = reader.at("TO"), start + reverse
        with self.symbols.scope():
            if reverse or is_counted:
                first = self.sql.expression("TO")
                reader.expect("TO")
                last = self.sql.expression("DO", "LOOP")
                self.symbols.declare(name, Symbol.VARIABLE)
                return nodes.CountedLoop(at, *self.opened_loop_body("FOR"), name, first, last, reverse)
            source = self.sql.enclosed() if reader.at("(") else self.symbols.read(Symbol.CURSOR, Symbol.RESULT_SET)
            self.symbols.declare(name, Symbol.RECORD)
            return nodes.RowLoop(at, *self.opened_loop_body("FOR"), name, source)

    def while_(self, at: Position) -> Node:
        condition = self.sql.condition("DO", "LOOP")
        return nodes.ConditionalLoop(at, *self.opened_loop_body("WHILE"), holds_before=condition)

    def repeat(self, at: Position) -> Node:
        first_jump, body = len(self.open_jumps), self.body()
        self.reader.expect("UNTIL")
        condition = self.sql.condition("END")
        return nodes.ConditionalLoop(at, body, self.loop_end("REPEAT", first_jump), holds_at_end=condition)

    def opened_loop_body(self, word: str) -> tuple[Body, str | None]:
        return self.loop_body(word if self.reader.expect("DO", "LOOP") == "DO" else "LOOP")

    def loop_body(self, word: str) -> tuple[Body, str | None]:
        first_jump = len(self.open_jumps)
        return self.body(), self.loop_end(word, first_jump)

    def loop_end(self, word: str, first_jump: int) -> str | None:
        self.reader.expect(f"END {word}")
        label = self.label()
        self.open_jumps[first_jump:] = [j for j in self.open_jumps[first_jump:] if j.label not in (None, label)]
        return label

    def label(self) -> str | None:
        return None if self.reader.at(";") else self.reader.identifier().text

    def jump(self, at: Position, *, breaks: bool) -> Node:
        self.open_jumps.append(jump := nodes.Jump(at, breaks, self.label()))
        return jump

    def open(self, at: Position) -> Node:
        cursor = self.symbols.read(Symbol.CURSOR)
        using = self.reader.parenthesized(self.sql.expression) if self.reader.accept("USING") else ()
        return nodes.Open(at, cursor, using)

    def fetch(self, at: Position) -> Node:
        cursor = self.symbols.read(Symbol.CURSOR)
        self.reader.expect("INTO")
        return nodes.Fetch(at, cursor, self.reader.listed(self.symbols.read_variable))

    def cancel(self, at: Position) -> Node:
        """A child job has ended by the time it can be cancelled."""
        self.symbols.read(Symbol.RESULT_SET)
        return nodes.Nothing(at)

    def return_(self, at: Position) -> Node:
        reader = self.reader
        if not reader.accept("TABLE ("):
            return nodes.Return(at, None if reader.at(";") else self.sql.expression())
        is_cursor = reader.accept("RESULTSET_FROM_CURSOR (")
        source = self.symbols.read(Symbol.CURSOR if is_cursor else Symbol.RESULT_SET)
        reader.expect(") )" if is_cursor else ")")
        return nodes.ReturnTable(at, source)
