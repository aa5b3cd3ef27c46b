"""Points Snowflake's Python connector, version 4 or 5, at a server in this process."""

import gc
import os
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

from snowpond.errors import Error

_KEPT_ARGUMENTS = frozenset(
    {"account", "user", "database", "schema", "role", "secondary_roles", "warehouse", "application"}
    | {"autocommit", "timezone", "query_tag", "session_parameters", "client_session_keep_alive"}
    | {"paramstyle", "interpolate_empty_sequences", "numpy", "arrow_number_to_decimal", "converter_class"}
    | {"reuse_results", "support_negative_year", "validate_default_parameters", "unsafe_file_write"}
    | {"login_timeout", "network_timeout", "socket_timeout", "query_timeout"}
)
"""What shapes a session or its results. The rest may say where and how to sign in, and must not leave the test."""


def switch_off_cloud_detection() -> None:
    """Or the connector asks the clouds' metadata addresses where it runs. Version 5 has no argument for this."""
    os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"


def close_connections(port: int) -> None:
    """Close those that were left open. As Python exits, Snowpark would retry the stopped server without end."""
    if connector := sys.modules.get("snowflake.connector"):
        for each in gc.get_objects():
            if issubclass(type(each), connector.SnowflakeConnection):
                with suppress(Exception):  # one that failed to connect has no port
                    if (each.host, int(each.port)) == ("127.0.0.1", port):
                        each.close()


@contextmanager
def redirected(server: Mapping[str, Any]) -> Iterator[None]:
    """In the block, every new connection uses the parameters `server`.

    It patches the class, not `connect`, since a job may have imported that function already.
    """
    try:
        connection_class = import_module("snowflake.connector").SnowflakeConnection
    except ModuleNotFoundError:
        raise Error("redirect() needs Snowflake's connector", hint="pip install snowflake-connector-python") from None
    # Within another server's redirect(), go past its patch.
    initialize = getattr(connection_class.__init__, "unpatched", connection_class.__init__)

    def initialize_locally(
        connection: Any, connection_name: str | None = None, connections_file_path: Path | None = None, **given: Any
    ) -> None:
        if connection_name or not given:
            given = {**_saved_connection(connection_name, connections_file_path), **given}
        kept = {name: value for name, value in given.items() if name in _KEPT_ARGUMENTS and value is not None}
        initialize(connection, **{**server, **kept, "no_proxy": server["host"]})

    vars(initialize_locally)["unpatched"] = initialize
    with mock.patch.object(connection_class, "__init__", initialize_locally):
        yield


def _saved_connection(name: str | None, path: Path | None) -> Mapping[str, Any]:
    """From connections.toml. One that is not there, as in CI, has no settings."""
    config = import_module("snowflake.connector.config_manager").CONFIG_MANAGER
    connections = tomllib.loads(Path(path).read_text()) if path else config["connections"]
    saved: Mapping[str, Any] = connections.get(name or config["default_connection_name"], {})
    return saved
