"""sqlglot reads no comparison as a member of ROLLUP or CUBE, unless it is in parentheses."""

from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.syntax.nesting import CLOSERS, OPENERS

_SETS = frozenset({TokenType.ROLLUP, TokenType.CUBE})


def with_bracketed_members(tokens: list[Token]) -> list[Token]:
    """`ROLLUP (a, b > 1)` as `ROLLUP ((a), (b > 1))`."""
    if not any(token.token_type in _SETS for token in tokens):
        return tokens
    result: list[Token] = []
    open_brackets: list[bool] = []  # whether each holds such members
    for token, following in zip(tokens, [*tokens[1:], tokens[-1]], strict=True):
        kind = token.token_type
        opener, closer = (
            Token(type_, text, token.line, token.col, token.start, token.end)
            for type_, text in ((TokenType.L_PAREN, "("), (TokenType.R_PAREN, ")"))
        )
        if kind in OPENERS:
            holds_members = bool(result) and result[-1].token_type in _SETS and following.token_type not in CLOSERS
            open_brackets.append(holds_members)
            result += [token, opener] if holds_members else [token]
        elif kind in CLOSERS and open_brackets:
            result += [closer, token] if open_brackets.pop() else [token]
        else:
            result += [closer, token, opener] if kind is TokenType.COMMA and open_brackets[-1:] == [True] else [token]
    return result
