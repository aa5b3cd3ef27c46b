"""Keeps credentials out of the log, the history and the store."""

from snowpond.engine.syntax.scanner import Lexeme, scan

SECRET_OPTIONS = frozenset(
    {"AWS_KEY_ID", "AWS_SECRET_KEY", "AWS_TOKEN", "AZURE_SAS_TOKEN", "MASTER_KEY", "API_KEY", "PASSWORD"}
    | {"OAUTH_CLIENT_SECRET", "OAUTH_REFRESH_TOKEN", "RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2"}
    | {"WEBHOOK_URL", "WEBHOOK_SECRET", "WEBHOOK_HEADERS"}  # a webhook's address is its credential
)
_SECRET_WORDS = ("PASSWORD", "SECRET", "TOKEN", "_KEY", "WEBHOOK")
_HIDDEN = "'☺☺☺☺☺'"


def redacted(text: str) -> str:
    """`text` without the values of options such as PASSWORD and AWS_SECRET_KEY."""
    upper = text.upper()
    if not any(word in upper for word in _SECRET_WORDS):
        return text
    spans = list(scan(text))
    words = [text[start:end].upper() for _, start, end in spans]
    parts: list[str] = []
    done = 0
    for index, (lexeme, start, end) in enumerate(spans):
        if index >= 2 and words[index - 1] == "=" and _is_secret(words[index - 2], words[0]):
            parts += [text[done:start], _HIDDEN]
        elif lexeme is Lexeme.DOLLAR_STRING and text.startswith("$$", start):
            parts += [text[done : start + 2], redacted(text[start + 2 : end])]
        else:
            continue
        done = end
    return "".join(parts) + text[done:]


def _is_secret(key: str, command: str) -> bool:
    if key in ("PASSWORD", "SECRET_STRING"):  # in a query these are columns
        return command in ("CREATE", "ALTER")
    return key in SECRET_OPTIONS
