"""Options that are stored and shown and have no effect, each with its type and default."""

from collections.abc import Mapping
from typing import TypeAlias

from snowpond.engine.model.objects import ParameterValue
from snowpond.engine.syntax.options import Options, plain_text

Defaults: TypeAlias = Mapping[str, ParameterValue]


def changed_settings(
    old: Mapping[str, ParameterValue], known: Defaults, options: Options, unset: set[str]
) -> dict[str, ParameterValue]:
    """Take the `known` options out of `options` and `unset`, and apply them to `old`."""
    new = {name: value for name, value in old.items() if name not in unset}
    unset -= set(known)
    for name in known.keys() & options.values.keys():
        default = known[name]
        take = options.boolean if isinstance(default, bool) else options.integer if isinstance(default, int) else None
        if options.take_null(name):
            new.pop(name, None)
        elif (value := (take or options.text)(name)) is not None:
            new[name] = value
    return new


def shown_settings(settings: Mapping[str, ParameterValue]) -> dict[str, object]:
    """By the columns of SHOW."""
    return {name.lower(): plain_text(value) for name, value in settings.items()}
