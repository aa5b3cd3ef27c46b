"""Names in PostgreSQL's own statements."""

from snowpond.engine.syntax.reader import Reader


def read_name(reader: Reader) -> str:
    """A name as PostgreSQL keeps it, since the protocol's messages use the same."""
    name = reader.identifier()
    return name.text if name.quoted else name.text.lower()
