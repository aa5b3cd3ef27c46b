"""PostgreSQL's SQL as a sqlglot tree."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.postgres.pg_catalog.marks import PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.syntax import trees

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
        raise SqlError("Syntax error: a string, quoted name or comment is malformed", Condition.SYNTAX) from None
    return trees.parse(list(_plain_operators(list(_simplified(tokens)))), text, _DIALECT)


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


def _simplified(tokens: Sequence[Token]) -> Iterator[Token]:
    """Other spellings for what sqlglot cannot read."""
    kinds, resume = [token.token_type for token in tokens], 0
    for at, token in enumerate(tokens):
        kind, text = token.token_type, token.text
        if at < resume:
            continue
        if text.lower() == PG_CATALOG and kinds[at + 1 : at + 2] == [TokenType.DOT]:
            resume = at + 2
            continue
        if kind is TokenType.OBJECT_IDENTIFIER and kinds[at + 1 : at + 3] == [TokenType.L_BRACKET, TokenType.R_BRACKET]:
            text, resume = f"_{text}", at + 3
        if kind in _PLAIN_WORDS or (kind is TokenType.DEFAULT and at == resume):
            kind = TokenType.VAR
        yield Token(kind, text, token.line, token.col, token.start, token.end, [])


def _plain_operators(tokens: Sequence[Token]) -> Iterator[Token]:
    """`OPERATOR(~)` as `~`."""
    is_inside = False
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.token_type is TokenType.OPERATOR and following and following.token_type is TokenType.L_PAREN:
            is_inside = True
        elif is_inside and token.token_type in (TokenType.L_PAREN, TokenType.R_PAREN):
            is_inside = token.token_type is TokenType.L_PAREN
        else:
            yield token
