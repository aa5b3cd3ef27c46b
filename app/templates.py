"""Fills a script's variables, with Jinja in its sandbox."""

import re
from collections import defaultdict
from collections.abc import Mapping
from traceback import walk_tb
from types import SimpleNamespace

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from snowpond.errors import Error

# Snowflake CLI's form. Only a bare name counts, so that `LIKE '<%'` is left alone.
_ANGLE_VARIABLE = re.compile(r"<%(\s*[^\W\d][\w.]*\s*)%>")


def render(name: str, template: str, variables: Mapping[str, str]) -> str:
    environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, keep_trailing_newline=True)
    try:
        return environment.from_string(_ANGLE_VARIABLE.sub(r"{{\1}}", template)).render(_nested(variables))
    except TemplateSyntaxError as error:
        raise Error(f"Template error: {error.message}", place=f"{name}:{error.lineno}") from error
    except Exception as error:  # a template's expressions can raise anything
        lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
        hint = f"The variables given are: {', '.join(variables)}."
        raise Error(f"Template error: {error}", hint=hint, place=f"{name}:{lines[-1] if lines else 1}") from error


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
