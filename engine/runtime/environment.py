"""All of a session that binding may depend on."""

from msgspec import Struct

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.model.identity import Namespace, Principal
from snowpond.engine.model.objects import ParameterValue


class BindEnvironment(Struct, frozen=True):
    """It is the key of the plan cache: sessions whose environments are equal share their plans."""

    catalog_version: int
    principal: Principal
    """Privileges are checked while binding."""
    namespace: Namespace
    dialect: Dialect
    parameters: frozenset[tuple[str, ParameterValue]]
    """Those that were set in the session, and affect binding."""
    staging_tables: tuple[str, ...]
    """Where the open transaction keeps the rows that it has written."""
    session_id: int | None
    """Only of a session with temporary objects, whose names mean other things than everyone else's."""
    reads_nanoseconds: bool
    """Texts are read as times of nine digits, which is slower than six: see `duck/nanoseconds.py`."""
