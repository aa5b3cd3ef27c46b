"""Where Snowflake's clients differ."""

from msgspec import Struct

from snowpond.engine.api import Condition, Session, StatementKind, Verb, invalid
from snowpond.proxy.snowflake.results.spool import Format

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

    def result_format(self, session: Session, kind: StatementKind) -> Format:
        if self is SQL_API:
            return Format.SQL_API
        own = _FORMAT_PARAMETERS.get(self.name)
        takes_arrow = own and session.parameters[own] == session.parameters["QUERY_RESULT_FORMAT"] == "ARROW"
        return Format.ARROW if takes_arrow and kind.verb in _WITH_ROWS_IN_ARROW else Format.JSON

    @property
    def needs_presigned_urls(self) -> bool:
        """Connector 5 cannot upload to one. The others insist on HTTPS for a URL that they build themselves."""
        return self.name != "PythonConnector" or self.version.partition(".")[0] in ("2", "3", "4")

    def check_moves_files(self) -> None:
        if self is SQL_API:
            raise invalid("PUT and GET are not supported by the SQL API", Condition.UNSUPPORTED)


SQL_API = Client("SQLAPI", "2.0.0")
