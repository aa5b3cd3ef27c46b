"""Fills a script's variables, with Jinja in its sandbox."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from traceback import walk_tb
from types import SimpleNamespace

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from snowpond.engine.syntax.scanner import Lexeme, scan
from snowpond.errors import Error

# Snowflake CLI's form. Only a bare name counts, so that `LIKE '<%'` is left alone.
_ANGLE_VARIABLE = re.compile(r"<%(\s*[^\W\d][\w.]*\s*)%>")
_JINJA_OPENING = re.compile(r"\{\{\s*(?P<name>[\w.]+)\s*(?=\}\}|\|)|\{[{%#]")
_RAW_BLOCK = re.compile(r"\{%[-+]?\s*raw\b")


def render(name: str, template: str, variables: Mapping[str, str]) -> str:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
    try:
        source = _ANGLE_VARIABLE.sub(r"{{\1}}", _with_python_escaped(template, variables))
        return environment.from_string(source).render(_nested(variables))
    except TemplateSyntaxError as error:
        raise Error(f"Template error: {error.message}", place=f"{name}:{error.lineno}") from error
    except Exception as error:  # a template's expressions can raise anything
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
        hint = f"The variables given are: {', '.join(variables)}."
        raise Error(f"Template error: {error}", hint=hint, place=f"{name}:{lines[-1] if lines else 1}") from error


def _with_python_escaped(template: str, variables: Mapping[str, str]) -> str:
    """In a Python body `{{` is an f-string's brace, so only `{{ name }}` of a given variable is Jinja's there."""
    if _RAW_BLOCK.search(template):  # its author has seen to that
        return template

    def escaped(opening: re.Match[str]) -> str:
        return opening[0] if opening["name"] in variables else f"{{{{ '{opening[0][:2]}' }}}}{opening[0][2:]}"

    parts, done = [], 0
    for start, end in _python_bodies(template):
        parts += [template[done:start], _JINJA_OPENING.sub(escaped, template[start:end])]
        done = end
    return "".join([*parts, template[done:]])


def _python_bodies(script: str) -> Iterator[tuple[int, int]]:
    """Where the string after each `LANGUAGE PYTHON ... AS` starts and ends."""
    previous, is_python = "", False
    for lexeme, start, end in scan(script):
        word = script[start:end].upper()
        if is_python and previous == "AS" and lexeme in (Lexeme.STRING, Lexeme.DOLLAR_STRING):
            yield start, end
        is_python = (previous, word) == ("LANGUAGE", "PYTHON") or (is_python and previous != "AS" and word != ";")
        previous = word


def _nested(variables: Mapping[str, str]) -> dict[str, object]:
    """`ctx.env.db` is the attribute `db` of `env` of `ctx`."""
    values: dict[str, object] = {name: value for name, value in variables.items() if "." not in name}
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in variables.keys() - values.keys():
        first, _, rest = name.partition(".")
        groups[first][rest] = variables[name]
    if both := values.keys() & groups.keys():
        raise ValueError(f"'{min(both)}' is given a value, and has dotted names beneath it")
    return values | {name: SimpleNamespace(**_nested(group)) for name, group in groups.items()}
