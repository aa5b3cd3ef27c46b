"""Reads the argument list of CALL or USING."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.tokens import tokenize
from snowpond.engine.syntax.trees import parse_expression


def read_call(reader: Reader, name: str) -> exp.Anonymous:
    """`(a, b => c)`, as a call of `name`. It is parsed in one piece, so that its `?`s are numbered throughout."""
    first = reader.index
    reader.expect("(")
    if not reader.at(")"):
        reader.skip()
    reader.expect(")")
    if "?" in reader.words[:first] and "?" in reader.words[first : reader.index]:
        raise unsupported("A ? both before and among the arguments", hint="Number the binds: :1, :2.")
    start, end = reader.tokens[first].start, reader.tokens[reader.index - 1].end
    tokens = [token for token in tokenize(reader.text) if start <= token.start <= end]
    call = parse_expression([Token(TokenType.VAR, "arguments"), *tokens], reader.text)
    if not isinstance(call, exp.Anonymous):
        reader.index = first
        raise reader.unexpected("arguments")
    if len({isinstance(argument, exp.Kwarg) for argument in call.expressions}) > 1:
        raise invalid("Illegal mixing of named and positional arguments", Condition.SYNTAX)
    call.set("this", name)
    return call
