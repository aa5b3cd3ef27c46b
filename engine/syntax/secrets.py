"""Keeps credentials out of the log, the history and the store."""

import re
from collections.abc import Iterator, Sequence

from snowpond.engine.syntax.scanner import Lexeme, Span, dollar_tag, scan

SECRET_OPTIONS = frozenset(
    {"AWS_KEY_ID", "AWS_SECRET_KEY", "AWS_TOKEN", "AZURE_SAS_TOKEN", "MASTER_KEY", "API_KEY"}
    | {"OAUTH_CLIENT_SECRET", "OAUTH_REFRESH_TOKEN", "RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2"}
    | {"WEBHOOK_URL", "WEBHOOK_SECRET", "WEBHOOK_HEADERS"}  # a webhook's address is its credential
)
_SECRET_IN_DDL = frozenset({"PASSWORD", "SECRET_STRING"})
"""In a query these are columns."""
_HOLDERS = frozenset({"USER", "ROLE", "SECRET", "ACCOUNT"})
_SECRET_WORDS = ("PASSWORD", "SECRET", "TOKEN", "_KEY", "WEBHOOK")
_DEEPEST_STRING = 10
_HIDDEN = "'☺☺☺☺☺'"
_ANY_SECRET = "|".join(sorted(SECRET_OPTIONS | _SECRET_IN_DDL))
# A body may be JavaScript, or SQL that builds SQL, so these look at plain text and not at tokens.
_TAKES_SECRETS = r"""(?isx) \b (?: CREDENTIALS | ENCRYPTION ) \s* = \s* \( [^)]*
    | \b (?: CREATE | REPLACE | ALTER ) \s+ (?: USER | ROLE | SECRET | \w+ \s+ INTEGRATION ) \s
      (?: (?! \b (?: SELECT | WHERE ) \b ) [^;] )*"""
_SECRET_VALUE = rf"""(?ix)
    (?P<option> \b (?: {_ANY_SECRET} ) [\s=(]* (?P<quote> \\*' | '{{2,4}} | \$\$ ) )
    (?! [\s|,.)\]}}] | \+ (?! [\w/+]{{30}} ) )  # the quote ends a piece, and code joins the value on
    [^'"\\]+? (?= (?P=quote) | \$\$ | $ )"""


def storable(body: str) -> str:
    """The body of a task or routine, without the credentials that it spells out. It does the same as before."""
    return re.sub(_TAKES_SECRETS, lambda clause: re.sub(_SECRET_VALUE, r"\g<option>☺☺☺☺☺", clause[0]), body)


def redacted(text: str, depth: int = 0) -> str:
    """`text` without the values of options such as PASSWORD and AWS_SECRET_KEY, also inside its strings."""
    upper = text.upper()
    if not any(word in upper for word in _SECRET_WORDS):
        return text
    if depth > _DEEPEST_STRING:
        return _HIDDEN
    text = storable(text)
    parts: list[str] = []
    done = 0
    for start, end, shown in _replacements(text, list(scan(text)), depth):
        if start >= done:
            parts += [text[done:start], shown]
            done = end
    return "".join(parts) + text[done:]


def _replacements(text: str, spans: Sequence[Span], depth: int) -> Iterator[tuple[int, int, str]]:
    words = [text[start:end].upper() for _, start, end in spans]
    secrets = SECRET_OPTIONS
    for index, (lexeme, start, end) in enumerate(spans):
        word, before = words[index], words[max(index - 2, 0) : index]
        if word in _HOLDERS and {"CREATE", "ALTER", "REPLACE"}.intersection(before):
            secrets = SECRET_OPTIONS | _SECRET_IN_DDL
        elif word == ";":
            secrets = SECRET_OPTIONS
        is_string = lexeme in (Lexeme.STRING, Lexeme.DOLLAR_STRING)
        if index >= 2 and ((before[1] == "=" and before[0] in secrets) or (before[1] in secrets and is_string)):
            closing = words.index(")", index) if word == "(" and ")" in words[index:] else index
            yield start, spans[closing].end, _HIDDEN
        elif is_string:
            yield start, end, _redacted_string(text[start:end], depth + 1)


def _redacted_string(literal: str, depth: int) -> str:
    if tag := literal.startswith("$") and dollar_tag(literal, 0):
        body = literal[len(tag) :].removesuffix(tag)
        return literal.replace(body, redacted(body, depth), 1)
    body = literal[1:].removesuffix("'").replace("\\'", "'").replace("''", "'")
    shown = redacted(body, depth)
    return literal if shown == body else "'" + shown.replace("'", "''") + "'"
