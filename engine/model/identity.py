"""Who a statement runs as, and where it looks for names."""

from enum import StrEnum

from msgspec import Struct

ACCOUNTADMIN, PUBLIC = "ACCOUNTADMIN", "PUBLIC"
SYSTEM_USER = "SYSTEM"


class Authority(StrEnum):
    """Why a principal has its role."""

    USER = "USER"
    """The user chose it, and must hold it."""
    OWNER = "OWNER"
    """It owns the view, procedure or task that is running."""
    SERVER = "SERVER"
    """The server's own work, such as housekeeping and the viewer, which nothing is hidden from."""


class Principal(Struct, frozen=True):
    user: str
    role: str = ACCOUNTADMIN
    secondary_roles: tuple[str, ...] | None = ()
    """None stands for ALL: every role that the user holds."""
    authority: Authority = Authority.USER
    role_database: int | None = None
    """The id of the role's database, if an owner is a database role."""


SERVER = Principal(SYSTEM_USER, authority=Authority.SERVER)


class Namespace(Struct, frozen=True):
    """The current database and schema."""

    database: str | None = None
    schema: str | None = None


NOWHERE = Namespace()


class ClientApplication(Struct, frozen=True):
    """What one of Snowflake's clients calls itself when it signs in, such as PythonConnector 4.8.1."""

    name: str
    version: str
