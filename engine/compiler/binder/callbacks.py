"""Python functions that DuckDB calls row by row, for the few things that its own functions cannot do."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from snowpond.engine.duck.database import PythonFunction


def callback(*parameters: str, returns: str) -> Callable[[Callable[..., Any]], PythonFunction]:
    """Makes a function fit for `Call.python`. The types are DuckDB's. If any argument is NULL, so is the result."""

    def declare(function: Callable[..., Any]) -> PythonFunction:
        @wraps(function)
        def unless_null(*arguments: Any) -> Any:
            return None if None in arguments else function(*arguments)

        return PythonFunction(f"python{function.__name__}", unless_null, parameters, returns)

    return declare
