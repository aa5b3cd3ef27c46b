"""Keeps credentials out of the log, the history and the store.

`redacted` is for text that is only shown, and hides all that looks like a credential. `storable` is for code that will
be run, and must not change what it does: it hides the password in a string after EXECUTE IMMEDIATE, and
leaves the same string alone after RETURN.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from snowpond.engine.syntax.scanner import Lexeme, Span, dollar_tag, scan

SECRET_OPTIONS = frozenset(
    {"AWS_KEY_ID", "AWS_SECRET_KEY", "AWS_TOKEN", "AZURE_SAS_TOKEN", "MASTER_KEY", "API_KEY"}
    | {"OAUTH_CLIENT_SECRET", "OAUTH_REFRESH_TOKEN", "RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2"}
    | {"WEBHOOK_URL", "WEBHOOK_SECRET", "WEBHOOK_HEADERS"}  # a webhook's address is its credential
)
_SECRET_IN_DDL = frozenset({"PASSWORD", "SECRET_STRING"})
"""In a query these are columns."""
_HOLDERS = frozenset({"USER", "ROLE", "SECRET", "ACCOUNT"})
_SECRET_WORDS = ("PASSWORD", "SECRET", "TOKEN", "_KEY", "WEBHOOK", "SIG=", "SIGNATURE=", "CRYPT")
_CIPHERS = frozenset({"ENCRYPT", "ENCRYPT_RAW", "DECRYPT", "DECRYPT_RAW", "TRY_DECRYPT", "TRY_DECRYPT_RAW"})
_DEEPEST_STRING = 10
_MASK = "☺☺☺☺☺"
_HIDDEN = f"'{_MASK}'"
_ANY_SECRET = "|".join(sorted(SECRET_OPTIONS | _SECRET_IN_DDL))
# A body may be JavaScript, or SQL that builds SQL, so these look at plain text and not at tokens.
_TAKES_SECRETS = r"""(?isx) \b (?: CREDENTIALS | ENCRYPTION ) \s* = \s* \( [^)]*
    | \b (?: CREATE | REPLACE | ALTER ) \s+ (?: USER | ROLE | SECRET | \w+ \s+ INTEGRATION ) \s
      (?: (?! \b (?: SELECT | WHERE ) \b ) [^;] )*"""
_SECRET_VALUE = rf"""(?ix)
    (?P<option> \b (?: {_ANY_SECRET} ) [\s=(]* (?P<quote> \\*' | '{{2,4}} | \$\$ ) )
    (?! [\s|,.)\]}}] | \+ (?! [\w/+]{{30}} ) )  # the quote ends a piece, and code joins the value on
    (?P<value> [^'"\\]+? ) (?= (?P=quote) | \$\$ | $ )"""
_PLACEHOLDER = r"\$?\{+[\w\s]*\}+|<%?[\w\s]+%?>|%(?:\(\w+\))?s|:\w+|\?"
"""Stands in a template where other code will put the value."""
_SIGNED = (
    r"(?<=[?&])(?P<option>(?:sig|(?:x-amz-|x-goog-)?(?:signature|credential|security-token)|awsaccesskeyid)=)"
    rf"(?P<value>[\w%+/=.~-]+|{_MASK})"
)
_USER_IN_URL = r"""(?i)(?<=https://)[^\s'"/@]+(?=@)"""
_CLOUD_URL = r"""(?i)\b(?:azure|gcs|s3\w*)://[^\s'"]+"""
_RUNS_TEXT = frozenset({"IMMEDIATE", "EXECUTE", "CREATESTATEMENT", "SQL", "CALL", "PROCEDURE", "URL", "COPY"})
"""A string may be run as SQL, or used as a location, only near one of these words."""
_TAKES_DATA = frozenset({"RETURN", "INSERT", "UPDATE", "MERGE", "SELECT"})
_QUOTED = frozenset({Lexeme.STRING, Lexeme.DOLLAR_STRING, Lexeme.QUOTED_NAME})


class _Credential(NamedTuple):
    """Where its option's name starts in a text, and where its value starts and ends."""

    option: int
    start: int
    end: int


def without_signature(url: str) -> str:
    """A signed URL without its query, all of which belongs to the credential."""
    return url.partition("?")[0] if re.search(_SIGNED, url, re.IGNORECASE) else url


def storable(body: str) -> str:
    """The body of a task, routine or pipe, without the credentials that it spells out. It does the same as before."""
    secrets = list(_spelled_out(body))
    data = list(_data_strings(body)) if secrets else []
    return _hidden(body, (each for each in secrets if not any(start < each.option < end for _, start, end in data)))


def redacted(text: str, depth: int = 0) -> str:
    """`text` without the values of options such as PASSWORD and AWS_SECRET_KEY, also inside its strings."""
    upper = text.upper()
    if "ORIGIN" in upper:
        text = re.sub(_USER_IN_URL, _MASK, text)
    if not any(word in upper for word in _SECRET_WORDS):
        return text
    if depth > _DEEPEST_STRING:
        return _HIDDEN
    text = _spliced(text, ((start, end, _HIDDEN) for _, start, end in _cipher_constants(text)))
    text = _hidden(text, _spelled_out(text))
    text = re.sub(_SIGNED, rf"\g<option>{_MASK}", text, flags=re.IGNORECASE)
    return _spliced(text, _replacements(text, list(scan(text)), depth))


def redacted_error(message: str, statement: str) -> str:
    """A statement's error, which may quote a key that could not be converted."""
    for _, start, end in _cipher_constants(statement):
        if secret := statement[start:end].strip("$'"):
            message = message.replace(f"'{secret}'", _HIDDEN)
    return redacted(message)


def _cipher_constants(text: str) -> Iterator[Span]:
    """The strings among the arguments of ENCRYPT and its kin, however deep: keys, and what they protect."""
    depth, before = 0, ""
    for span in scan(text):
        word = text[span.start : span.end].upper()
        if word == "(" and (depth or before in _CIPHERS):
            depth += 1
        elif word == ")" and depth:
            depth -= 1
        elif depth and span.lexeme in (Lexeme.STRING, Lexeme.DOLLAR_STRING):
            yield span
        before = word


def _spelled_out(text: str) -> Iterator[_Credential]:
    for holder, secret in ((_TAKES_SECRETS, _SECRET_VALUE), (_CLOUD_URL, f"(?i){_SIGNED}")):
        for clause in re.finditer(holder, text):
            for match in re.finditer(secret, clause[0]):
                if not re.fullmatch(_PLACEHOLDER, match["value"]):
                    yield _Credential(*(clause.start() + place for place in (match.start(), *match.span("value"))))


def _data_strings(body: str) -> Iterator[Span]:
    """The strings that the body will not run: all if it runs no text, and otherwise those that it returns or stores."""
    statements = [list(spans) for _, spans in groupby(scan(body), lambda span: body[span.start] == ";")]
    words = [{body[start:end].upper() for kind, start, end in spans if kind is Lexeme.WORD} for spans in statements]
    runs_text = any(each & _RUNS_TEXT for each in words)
    for spans, own in zip(statements, words, strict=True):
        is_data = own & _TAKES_DATA and not own & _RUNS_TEXT
        for span in spans:
            if span.lexeme in _QUOTED and (is_data or not runs_text):
                yield span


def _hidden(text: str, credentials: Iterable[_Credential]) -> str:
    return _spliced(text, ((start, end, _MASK) for _, start, end in sorted(credentials)))


def _spliced(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end, shown in replacements:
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
