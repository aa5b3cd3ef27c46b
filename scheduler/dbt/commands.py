"""Parses the ARGS of EXECUTE DBT PROJECT, and refuses what would leave the project's folder or the machine."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from snowpond.engine.base.errors import Condition, invalid, unsupported

_COMMANDS = (
    *("build", "compile", "docs generate", "list", "ls", "parse", "run", "run-operation", "seed", "show"),
    *("snapshot", "source freshness", "test"),
)
_REFUSED_FLAGS = frozenset(
    {"--project-dir", "--profiles-dir", "--target-path", "--log-path", "--packages-install-path"}
    | {"--state", "--defer-state", "--deprecated-state", "--partial-parse-file-path", "--record-timing-info"}
    | {"--log-format", "--log-format-file", "--version"}
    | {"--send-anonymous-usage-stats", "--upload-to-artifacts-ingest-api"}
)
_SHORT_FLAGS = frozenset({"-d", "-f", "-h", "-m", "-q", "-s", "-t", "-x"})
_REFUSED_VARIABLES = {f"DBT{flag[1:].upper().replace('-', '_')}" for flag in _REFUSED_FLAGS - {"--version"}}
_REFUSED_PREFIXES = ("DBT_ENGINE_", "DBT_ENV_SECRET", "DBT_RECORDER_", "DBT_ARTIFACT_STATE_PATH", "DBT_PP_")


@dataclass(frozen=True)
class Command:
    name: str
    arguments: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, variables: Mapping[str, str]) -> Self:
        """ARGS is split as a shell would, and nothing in it is expanded."""
        if any("\0" in each for each in (text, *variables.values())):
            raise invalid("ARGS and ENV_VARS cannot hold a NUL character", Condition.INVALID_ARGUMENT)
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise invalid(f"Invalid ARGS: {error}", Condition.INVALID_ARGUMENT) from None
        if not words or words[0].startswith("-"):
            words.insert(0, "run")
        name = next((name for name in _COMMANDS if words[: len(name.split())] == name.split()), None)
        if name is None:
            hint = "Run it before deploying: dbt_packages is copied too." if words[0] == "deps" else None
            given = " ".join(words[: 2 if words[0] in ("docs", "source") else 1])
            raise unsupported(f"The dbt command '{given}'", hint or f"Use one of: {', '.join(_COMMANDS)}.")
        arguments = tuple(words[len(name.split()) :])
        for argument in arguments:
            _check_flag(name, argument.partition("=")[0])
        for variable in variables:
            _check_variable(variable)
        return cls(name, arguments, variables)


def _check_flag(command: str, flag: str) -> None:
    is_short = flag.startswith("-") and flag[1:2].isalpha()
    names_file = (command, flag) == ("source freshness", "--output")
    if flag in _REFUSED_FLAGS or names_file or (is_short and flag not in _SHORT_FLAGS):
        raise unsupported(f"The dbt flag {flag}")


def _check_variable(name: str) -> None:
    if not (name.startswith("DBT_") and name.isidentifier() and name.isupper()):
        raise invalid(
            f"The name '{name}' in ENV_VARS must start with DBT_ and be upper case", Condition.INVALID_ARGUMENT
        )
    if name in _REFUSED_VARIABLES or name.startswith(_REFUSED_PREFIXES):
        raise unsupported(f"{name} in ENV_VARS")
