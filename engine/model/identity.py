"""Who a statement runs as, and where it looks for names."""

from msgspec import Struct


class Principal(Struct, frozen=True):
    user: str
    role: str = "ACCOUNTADMIN"
    secondary_roles: tuple[str, ...] | None = None
    """None stands for ALL: every role that the user holds."""


class Namespace(Struct, frozen=True):
    """The current database and schema."""

    database: str | None = None
    schema: str | None = None


NOWHERE = Namespace()


class ClientApplication(Struct, frozen=True):
    """What one of Snowflake's clients calls itself when it signs in, such as PythonConnector 4.8.1."""

    name: str
    version: str
