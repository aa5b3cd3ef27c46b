"""What PostgreSQL's front end needs of its dialect, besides `engine.api`. No other front end imports it."""

from snowpond.engine.features.postgres.connection import Connection
from snowpond.engine.features.postgres.dbt import is_atomic_script
from snowpond.engine.features.postgres.portal import Portal
from snowpond.engine.features.postgres.prepared import Prepared, ResultChanged, statements_of
from snowpond.engine.features.postgres.statements.copy_options import CopyFormat, marked
from snowpond.engine.features.postgres.values.binary import EPOCH, binary_writer
from snowpond.engine.features.postgres.values.fields import Fields, decoded, malformed
from snowpond.engine.features.postgres.values.text import text_writer
from snowpond.engine.features.postgres.values.types import TEXT, VARCHAR, header_of, modifier_of, sent_as

__all__ = [
    "EPOCH",
    "TEXT",
    "VARCHAR",
    "Connection",
    "CopyFormat",
    "Fields",
    "Portal",
    "Prepared",
    "ResultChanged",
    "binary_writer",
    "decoded",
    "header_of",
    "is_atomic_script",
    "malformed",
    "marked",
    "modifier_of",
    "sent_as",
    "statements_of",
    "text_writer",
]
