"""sqlglot reads no comparison as a member of ROLLUP, CUBE or GROUPING SETS, unless it is in parentheses."""

from collections.abc import Iterator

from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.syntax.nesting import CLOSERS, OPENERS

_SETS = frozenset({TokenType.ROLLUP, TokenType.CUBE, TokenType.GROUPING_SETS})


def with_bracketed_members(tokens: list[Token]) -> list[Token]:
    """`ROLLUP (a, b > 1)` as `ROLLUP ((a), (b > 1))`."""
    lists = [index + 1 for index, token in enumerate(tokens) if token.token_type in _SETS]
    if not lists:
        return tokens
    members = {
        start: end
        for opener in lists
        for start, end in _members(tokens, opener)
        if start < end and tokens[start].token_type not in _SETS
    }
    ends, result = set(members.values()), []
    for index, token in enumerate(tokens):
        if index in ends:
            result.append(Token(TokenType.R_PAREN, ")", token.line, token.col, token.start, token.end))
        if index in members:
            result.append(Token(TokenType.L_PAREN, "(", token.line, token.col, token.start, token.end))
        result.append(token)
    return result


def _members(tokens: list[Token], opener: int) -> Iterator[tuple[int, int]]:
    """Where each item of the list that opens at this index starts, and where the token after it is."""
    start, depth = opener + 1, 0
    for index in range(opener, len(tokens)):
        kind = tokens[index].token_type
        depth += (kind in OPENERS) - (kind in CLOSERS)
        if depth <= 0 or (depth == 1 and kind is TokenType.COMMA):
            yield start, index
            start = index + 1
        if depth <= 0:
            return
