"""The wording of syntax errors, from our own parsers and from sqlglot's."""

from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token

from snowpond.engine.base.errors import Condition, Position, SqlError
from snowpond.engine.syntax.tokens import STRINGS, position_in, word_of

_STATEMENT_STARTS = frozenset(
    {"ALTER", "CALL", "COPY", "CREATE", "DELETE", "DROP", "EXECUTE", "GRANT", "INSERT", "MERGE", "REVOKE", "SELECT"}
    | {"SHOW", "TRUNCATE", "UPDATE", "USE"}
)


def unexpected(token: Token | None, text: str, expected: str = "") -> SqlError:
    """The error for a token of `text`, or for its end if `token` is None."""
    wanted = f", expected {expected}" if expected else ""
    if token is None:
        return SqlError(f"Syntax error: unexpected end of statement{wanted}", Condition.SYNTAX)
    found = "string" if token.token_type in STRINGS else f"'{token.text}'"  # a string may be a password
    error = SqlError(
        f"Syntax error: unexpected {found}{wanted}", Condition.SYNTAX, hint=_semicolon_hint(word_of(token))
    )
    return error.at(position_in(text, token.start))


def from_sqlglot(error: ParseError) -> SqlError:
    """Keeps the place, and drops sqlglot's message, which speaks of its own classes."""
    detail = error.errors[0] if error.errors else {}
    near = detail.get("highlight") or ""
    position = Position(detail.get("line") or 1, max((detail.get("col") or 0) - len(near), 0))
    message = f"Syntax error: unexpected '{near[:60]}'" if near else "Syntax error"
    return SqlError(message, Condition.SYNTAX, hint=_semicolon_hint(near.upper())).at(position)


def _semicolon_hint(word: str) -> str | None:
    return f"If {word} starts another statement, put a semicolon before it." if word in _STATEMENT_STARTS else None
