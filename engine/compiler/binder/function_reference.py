"""The names in Snowflake's function reference, which tell a function that is not supported from a typo."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, unsupported
from snowpond.engine.compiler.binder.function_table import FUNCTIONS


@cache
def categories() -> Mapping[str, Sequence[str]]:
    """Names by category. One that ends in `*` stands for a family."""
    import tomllib

    listed = tomllib.loads((files(__package__) / "function_reference.toml").read_text(encoding="utf-8"))
    return {category: names.split() for category, names in listed.items()}


def category_of(name: str) -> str | None:
    return next((key for key, names in categories().items() if any(fnmatchcase(name, each) for each in names)), None)


def unknown_function(name: str) -> SqlError:
    """The error for a name that is neither in the function table nor a user's function."""
    is_listed = any(name in names for names in categories().values())
    hint = None if is_listed else did_you_mean(name, FUNCTIONS)
    if category_of(name):
        return unsupported(f"The function {name}", hint)
    return SqlError(f"Unknown function {name}: it does not exist", Condition.UNKNOWN_FUNCTION, hint=hint)
