"""Where Snowflake's clients differ."""

from msgspec import Struct

from snowpond.engine.api import Result, Session, StatementKind, Verb
from snowpond.proxy.snowflake.results.arrow_rows import ArrowRows
from snowpond.proxy.snowflake.results.json_rows import JsonRows
from snowpond.proxy.snowflake.results.spool import Encoding

_FORMAT_PARAMETERS = {
    "PythonConnector": "PYTHON_CONNECTOR_QUERY_RESULT_FORMAT",
    "PythonSnowpark": "PYTHON_CONNECTOR_QUERY_RESULT_FORMAT",
    "Go": "GO_QUERY_RESULT_FORMAT",
    "JDBC": "JDBC_QUERY_RESULT_FORMAT",
    "ODBC": "ODBC_QUERY_RESULT_FORMAT",
}
"""Of the clients that read Arrow."""
_WITH_ROWS_IN_ARROW = (Verb.SELECT, Verb.CALL, Verb.EXPLAIN)
"""pandas needs Arrow, while clients take the counts of DML from JSON."""


class Client(Struct, frozen=True):
    name: str
    """Its CLIENT_APP_ID."""
    version: str = ""

    @property
    def moves_files(self) -> bool:
        return True

    @property
    def needs_presigned_urls(self) -> bool:
        """Connector 5 cannot upload to one. The others insist on HTTPS for a URL that they build themselves."""
        return self.name != "PythonConnector" or self.version.partition(".")[0] in ("2", "3", "4")

    def encoding(self, session: Session, kind: StatementKind) -> Encoding:
        own, indent = _FORMAT_PARAMETERS.get(self.name), session.parameters["JSON_INDENT"]
        takes_arrow = own and session.parameters[own] == session.parameters["QUERY_RESULT_FORMAT"] == "ARROW"
        return ArrowRows(indent) if takes_arrow and kind.verb in _WITH_ROWS_IN_ARROW else JsonRows(indent)

    def formatted(self, session: Session, result: Result) -> Result:
        """The rows to send. Drivers apply the session's output formats themselves."""
        return result
