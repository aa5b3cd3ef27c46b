"""PostgreSQL's SQL as a sqlglot tree."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.errors import SqlError, State
from snowpond.engine.syntax import trees
from snowpond.proxy.pg_catalog.schema.relations import PG_CATALOG
from snowpond.proxy.pg_catalog.schema.types import PgType, pg_type

# sqlglot reads these as its own kinds of type, or not at all when `[]` follows.
_PLAIN_WORDS = frozenset({TokenType.OBJECT_IDENTIFIER, TokenType.NAME, TokenType.PSEUDO_TYPE})
_TYPE_NAMES = {"char": "bpchar", "double": "float8", "float": "float4", "varbinary": "bytea"}


class _Dialect(Postgres):
    INDEX_OFFSET = 0  # so that subscripts stay as they were written

    class Tokenizer(Postgres.Tokenizer):
        STRING_ESCAPES: ClassVar[list[str]] = ["'", "\\"]  # standard_conforming_strings is off


_DIALECT = _Dialect()


def parse(text: str) -> exp.Expr:
    """`pg_catalog.` is left out of the tree, since nothing else is searched."""
    try:
        tokens = _DIALECT.tokenize(text)
    except TokenError:
        raise SqlError("Syntax error: a string, quoted name or comment is malformed", State.SYNTAX) from None
    return trees.parse(list(_plain_operators(list(_unqualified(tokens)))), text, _DIALECT)


def name_of(node: exp.Expr) -> str:
    """An identifier, folded as PostgreSQL does."""
    return node.name if node.args.get("quoted") else node.name.lower()


def written(node: exp.Expr) -> str:
    return node.sql(dialect=_DIALECT, comments=False)[:80]


def named_type(node: exp.Expr) -> PgType:
    if node.this is exp.DType.ARRAY and node.expressions:
        return named_type(node.expressions[0]).array()
    if node.this is exp.DType.USERDEFINED:
        kind = node.args["kind"]
        return pg_type((kind if isinstance(kind, str) else kind.name).lower())
    name = node.this.name.lower() if isinstance(node.this, exp.DType) else written(node).lower()
    return pg_type(_TYPE_NAMES.get(name, name))


def _unqualified(tokens: Sequence[Token]) -> Iterator[Token]:
    dropped = -1
    for index, token in enumerate(tokens):
        following = tokens[index + 1].token_type if index + 1 < len(tokens) else None
        if token.text.lower() == PG_CATALOG and following is TokenType.DOT:
            dropped = index + 1
        elif index != dropped:
            kind = TokenType.VAR if token.token_type in _PLAIN_WORDS else token.token_type
            if kind is TokenType.DEFAULT and index - 1 == dropped:
                kind = TokenType.IDENTIFIER
            yield Token(kind, token.text, token.line, token.col, token.start, token.end, [])


def _plain_operators(tokens: Sequence[Token]) -> Iterator[Token]:
    """`OPERATOR(~)` as `~`."""
    is_inside = False
    for token in tokens:
        if token.token_type is TokenType.OPERATOR and _is_called(tokens, token):
            is_inside = True
        elif is_inside and token.token_type in (TokenType.L_PAREN, TokenType.R_PAREN):
            is_inside = token.token_type is TokenType.L_PAREN
        else:
            yield token


def _is_called(tokens: Sequence[Token], token: Token) -> bool:
    return [each.token_type for each in tokens[tokens.index(token) + 1 :][:1]] == [TokenType.L_PAREN]
