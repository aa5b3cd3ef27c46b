"""SnowSQL's commands in a script: the lines that start with `!` where a statement could."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from snowpond.engine.syntax.splitter import split
from snowpond.errors import Error

_VARIABLE = re.compile(r"&(?:(&)|\{(\w+)\}|([^\W\d]\w*))")
_AS_IT_IS = {
    **dict.fromkeys(("exit_on_error", "stop_on_error", "header", "results"), "true"),
    **dict.fromkeys(("echo", "friendly", "quiet", "timing"), "false"),
}
"""The options that may be set to what `snowpond run` does anyway."""
_DEEPEST_SOURCE = 20


class SnowSql:
    """What `!set` and `!define` have said so far. `read` gives the text of a file for `!source`."""

    def __init__(self, variables: Mapping[str, str], read: Callable[[Path], str]) -> None:
        self._variables = {name.lower(): value for name, value in variables.items()}
        self._read = read
        self._substitutes = False

    def statements(self, name: str, script: str, depth: int = 0) -> Iterator[tuple[str, str]]:
        """The text of each SQL statement, and its `file:line`."""
        lines, lines_done = script.split("\n"), 0
        while True:
            for piece in split("\n".join(lines[lines_done:])):
                line = lines_done + piece.line
                place = f"{name}:{line}"
                if not piece.text.startswith("!"):
                    yield self._filled(piece.text, place), place
                    continue
                # A command ends with its line, so what follows is split anew.
                start = lines[line - 1].rindex(piece.text.partition("\n")[0])
                yield from self._obey(lines[line - 1][start:].rstrip("; \t"), place, depth)
                lines_done = line
                break
            else:
                return

    def _obey(self, line: str, place: str, depth: int) -> Iterator[tuple[str, str]]:
        command, *rest = line.split(maxsplit=1)
        argument = self._filled("".join(rest), place)
        key, equals, value = (part.strip() for part in argument.partition("="))
        match command.lower():
            case "!set" | "!define" if not (key and equals):
                raise Error(f"{command} takes name=value", place=place)
            case "!define":
                self._variables[key.lower()] = value
            case "!set" if key.lower() == "variable_substitution" and value.lower() in ("true", "false"):
                self._substitutes = value.lower() == "true"
            case "!set":
                if _AS_IT_IS.get(key.lower()) != value.lower():
                    raise Error(f"SnowSQL's !set {key}={value} is not supported by snowpond", place=place)
            case "!source" | "!load":
                yield from self._source(argument, place, depth)
            case _:
                raise Error(f"SnowSQL's {command} is not supported by snowpond", place=place)

    def _source(self, path: str, place: str, depth: int) -> Iterator[tuple[str, str]]:
        if "://" in path:
            raise Error("SnowSQL's !source of a URL is not supported by snowpond", place=place)
        if depth == _DEEPEST_SOURCE:
            raise Error(f"Files !source one another more than {_DEEPEST_SOURCE} deep", place=place)
        try:
            script = self._read(Path(path))
        except OSError as error:
            raise Error(f"Cannot !source {path}: {error.strerror}", place=place) from error
        yield from self.statements(path, script, depth + 1)

    def _filled(self, text: str, place: str) -> str:
        def value(match: re.Match[str]) -> str:
            name = match[2] or match[3]
            if name and name.lower() not in self._variables:
                raise Error(f"Variable {name} is not defined", hint="Write && for a plain &.", place=place)
            return self._variables[name.lower()] if name else "&"

        return _VARIABLE.sub(value, text) if self._substitutes else text
