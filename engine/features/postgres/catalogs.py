"""The two ways into `pg_catalog`, which is loaded when a statement first names it. Most sessions never do.

A query that reads only the catalogs is PostgreSQL's SQL throughout, and `pg_catalog/translation` binds it. Any other
query is Snowflake's, and sees each catalog as one more table.
"""

from snowpond.engine.base.definitions import load_definitions
from snowpond.engine.compiler.binder.relations import OVERLAYS
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA, marks_in
from snowpond.engine.runtime.dispatch import Statement, pre_parser
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

_PACKAGE = "snowpond.engine.features.postgres.pg_catalog"


@pre_parser
def parse_catalog_query(reader: Reader) -> Statement | None:
    if reader.peek() not in ("SELECT", "WITH", "(") or not (marks := marks_in(reader)):
        return None
    load_definitions(_PACKAGE)
    from snowpond.engine.features.postgres.pg_catalog.statement import read_catalog_query

    return read_catalog_query(reader, marks)


def read_relation(name: Name, context: Context) -> BoundRelation | None:
    *qualifiers, last = (part.text.lower() for part in name.parts)
    if qualifiers[-1:] != [INFORMATION_SCHEMA] and not last.startswith("pg_"):
        return None
    context.engine.features.load()  # the catalogs yield to the features' own views
    load_definitions(_PACKAGE)
    from snowpond.engine.features.postgres.pg_catalog.overlay import read_catalog

    return read_catalog(name, context)


OVERLAYS.append(read_relation)
