"""The two ways into `pg_catalog`. It is loaded once a statement seems to name it, which most sessions never do."""

from snowpond.engine.base.definitions import load_definitions
from snowpond.engine.compiler.binder.relations import OVERLAYS
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Rows
from snowpond.engine.runtime.dispatch import Statement, first_look
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

_PACKAGE = "snowpond.proxy.postgres.pg_catalog"
_HINTS = ("pg_", "_schema", "_user", "reg", "_description", "_privilege", "_ident", "quote_", "format_type")
"""Every word that marks a query as PostgreSQL's holds one of these, and they are quick to look for."""


@first_look
def parse_query(reader: Reader) -> Statement | None:
    if reader.peek() not in ("SELECT", "WITH", "(") or not _has_hint(reader.text):
        return None
    load_definitions(_PACKAGE)
    from snowpond.proxy.postgres.pg_catalog.statement import parse_catalog_query

    return parse_catalog_query(reader)


def read_relation(name: Name, context: Context) -> Rows | None:
    if not any(_has_hint(part.text) for part in name.parts):
        return None
    load_definitions(_PACKAGE)
    from snowpond.proxy.postgres.pg_catalog.overlay import read_catalog

    return read_catalog(name, context)


OVERLAYS.append(read_relation)


def _has_hint(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))
