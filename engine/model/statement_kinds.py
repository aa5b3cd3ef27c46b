"""What kind of statement something is, for everything that must tell statements apart without knowing their classes.

QUERY_HISTORY's QUERY_TYPE, PostgreSQL's command tag and the rules of a procedure with owner's rights derive from it:

    statement                    kind                                        QUERY_TYPE              tag
    CREATE TABLE t AS SELECT 1   StatementKind(CREATE, "TABLE", "AS SELECT") CREATE_TABLE_AS_SELECT  CREATE TABLE
    COPY INTO @stage FROM t      StatementKind(UNLOAD)                       UNLOAD                  COPY 3
"""

from enum import StrEnum

from msgspec import Struct


class Verb(StrEnum):
    """What a statement does. The values are stored in the query history."""

    SELECT = "SELECT"
    EXPLAIN = "EXPLAIN"
    SHOW = "SHOW"
    DESCRIBE = "DESCRIBE"

    INSERT = "INSERT"
    MULTI_TABLE_INSERT = "MULTI TABLE INSERT"
    UPDATE = "UPDATE"
    DELETE = "DELETE"
    MERGE = "MERGE"
    TRUNCATE = "TRUNCATE"
    COPY = "COPY"
    UNLOAD = "UNLOAD"

    CREATE = "CREATE"
    ALTER = "ALTER"
    DROP = "DROP"
    UNDROP = "UNDROP"
    COMMENT = "COMMENT"
    GRANT = "GRANT"
    REVOKE = "REVOKE"

    USE = "USE"
    SET = "SET"
    UNSET = "UNSET"
    ALTER_SESSION = "ALTER SESSION"
    BEGIN = "BEGIN"
    COMMIT = "COMMIT"
    ROLLBACK = "ROLLBACK"

    LIST = "LIST"
    PUT = "PUT"
    GET = "GET"
    REMOVE = "REMOVE"

    CALL = "CALL"
    """Also a Scripting block, which is an anonymous procedure."""
    EXECUTE = "EXECUTE"
    REFRESH = "REFRESH"
    MULTI_STATEMENT = "MULTI STATEMENT"
    OTHER = ""
    """A statement that only another dialect has. The kind's `subject` holds all its words."""


_DML = frozenset(
    {Verb.INSERT, Verb.MULTI_TABLE_INSERT, Verb.UPDATE, Verb.DELETE, Verb.MERGE, Verb.TRUNCATE, Verb.COPY, Verb.UNLOAD}
)


class StatementKind(Struct, frozen=True):
    verb: Verb
    subject: str = ""
    """What it acts on, as SQL spells that: TABLE, DYNAMIC TABLE."""
    detail: str = ""
    """The form of the statement, where Snowflake tells forms apart: AS SELECT, RENAME."""

    @property
    def is_dml(self) -> bool:
        return self.verb in _DML

    def __str__(self) -> str:
        return " ".join(filter(None, (self.verb, self.subject, self.detail)))


UNKNOWN = StatementKind(Verb.OTHER, "UNKNOWN")
"""Of text that could not be parsed."""

_OWN_QUERY_TYPES = frozenset(
    {
        f"CREATE {subject}"
        for subject in ("ROLE", "SEQUENCE", "STREAM", "TABLE", "TABLE AS SELECT", "TASK", "USER", "VIEW")
    }
    | {f"ALTER {subject}" for subject in ("ACCOUNT", "PIPE", "SESSION", "TABLE", "USER")}
    | {f"ALTER TABLE {change} COLUMN" for change in ("ADD", "DROP", "MODIFY")}
    | {f"DROP {subject}" for subject in ("ROLE", "STREAM", "TASK", "USER")}
    | {"EXECUTE TASK", "MULTI STATEMENT", "MULTI TABLE INSERT", "TRUNCATE TABLE"}
)
_RENAMED_QUERY_TYPES = {
    "BEGIN": "BEGIN_TRANSACTION",
    "UNDROP": "RESTORE",
    "ALTER TABLE RENAME COLUMN": "RENAME_COLUMN",
    **{f"ALTER {subject} RENAME": f"RENAME_{subject}" for subject in ("DATABASE", "SCHEMA", "TABLE", "VIEW")},
    **{verb: f"{verb}_FILES" for verb in ("GET", "LIST", "PUT", "REMOVE")},
}


def query_type(kind_words: str) -> str:
    """Snowflake's QUERY_TYPE, from `str(kind)`: the longest start of it that has a type of its own, or its verb."""
    start = kind_words
    while " " in start and start not in _OWN_QUERY_TYPES and start not in _RENAMED_QUERY_TYPES:
        start = start.rpartition(" ")[0]
    return _RENAMED_QUERY_TYPES.get(start) or start.replace(" ", "_")
