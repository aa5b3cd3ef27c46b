"""An object as the DDL that would create it. Each kind registers with `ddl_of`, and GET_DDL puts them together."""

from functools import singledispatch

from snowpond.engine.base.errors import unsupported
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime.session import Session


@singledispatch
def ddl_of(target: CatalogObject, session: Session, name: str) -> str:
    """The statement that makes the object again, under `name`, with its semicolon."""
    raise unsupported(f"GET_DDL of a {target.KIND.lower()}")


def quoted(text: str) -> str:
    """`text` as a string literal."""
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
