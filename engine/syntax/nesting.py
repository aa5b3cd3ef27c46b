"""Limits on how deeply a statement may nest.

sqlglot's parser is compiled, so Python's recursion limit does not apply to it: a deep enough statement would overflow
the stack and crash the server.
"""

from collections.abc import Sequence
from itertools import pairwise

from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.syntax.tokens import position_in

OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE})
CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE})
DEEPEST_NESTING = 200
_LONGEST_CHAIN = 5000
_LINKS = frozenset({TokenType.JOIN, TokenType.STRAIGHT_JOIN, TokenType.WITH, TokenType.ARROW, TokenType.COLON_EQ})
_LINKING_PAIRS = frozenset(
    {(word, query) for word in (TokenType.FROM, TokenType.INTO) for query in (TokenType.SELECT, TokenType.FROM)}
    | {(container, TokenType.LT) for container in Parser.NESTED_TYPE_TOKENS}
)


def too_deep(what: str, token: Token, text: str) -> SqlError:
    message = f"The statement is nested too deeply: more than {what}"
    return SqlError(message, Condition.TOO_COMPLEX).at(position_in(text, token.start))


def refuse_long_chains(tokens: Sequence[Token], text: str) -> None:
    """Limit the runs of JOIN, WITH and the like, each of which makes the parser recurse without any bracket."""
    if len(tokens) <= _LONGEST_CHAIN:
        return
    links, links_outside = 0, []
    for token, following in pairwise(tokens):
        kind = token.token_type
        if kind in OPENERS:
            links_outside.append(links)
        elif kind in CLOSERS and links_outside:
            links = links_outside.pop()
        elif kind in _LINKS or (kind, following.token_type) in _LINKING_PAIRS:
            links += 1
            if links > _LONGEST_CHAIN:
                raise too_deep(f"{_LONGEST_CHAIN} of {token.text.upper()} in a row", token, text)
