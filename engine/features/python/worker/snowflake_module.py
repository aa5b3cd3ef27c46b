"""The module that a handler imports as `_snowflake`."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NoReturn, TypeVar

from snowpond.engine.base.errors import unsupported
from snowpond.engine.features.python.messages import FindFile, FoundFile
from snowpond.engine.features.python.worker.server import SERVER

Function = TypeVar("Function", bound=Callable[..., Any])

_SECRET_READERS = (
    *("get_generic_secret_string", "get_oauth_access_token", "get_secret_type", "get_username_password"),
    *("get_cloud_provider_token", "send_snow_api_request"),
)


def vectorized(*, input: type, max_batch_size: int | None = None) -> Callable[[Function], Function]:
    if input.__name__ != "DataFrame":
        raise TypeError("The input of a vectorized handler must be pandas.DataFrame")
    if max_batch_size is not None and max_batch_size < 1:
        raise ValueError("max_batch_size must be positive")

    def mark(function: Function) -> Function:
        vars(function).update(_sf_vectorized_input=input, _sf_max_batch_size=max_batch_size)
        return function

    return mark


def udf_init_once(function: Function) -> Function:
    function()
    return function


class SnowflakeFile:
    """Takes the place of Snowpark's class, which outside Snowflake is only a mock."""

    @staticmethod
    def open(
        file_location: str, mode: str = "r", is_owner_file: bool = False, *, require_scoped_url: bool = True
    ) -> IO[Any]:
        if mode not in ("r", "rb"):
            raise ValueError(f"Invalid mode {mode!r}: a staged file is opened with 'r' or 'rb'")
        if require_scoped_url and not (is_owner_file or file_location.startswith("https://")):
            raise ValueError(f"{file_location!r} is not a scoped URL. Pass require_scoped_url=False to open it")
        found = SERVER.ask(FindFile(file_location), FoundFile)
        if found.path is None:
            raise FileNotFoundError(found.problem)
        return Path(found.path).open(mode)

    @staticmethod
    def open_new_result(mode: str = "w") -> NoReturn:
        raise unsupported("SnowflakeFile.open_new_result")


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if name not in _SECRET_READERS:
        raise AttributeError(f"module '_snowflake' has no attribute {name!r}")

    def refuse(*arguments: object, **named: object) -> NoReturn:
        raise unsupported(f"_snowflake.{name}")

    return refuse
