"""Joining strings, and their letter case."""

from snowpond.engine.functions.table import define
from snowpond.engine.types import TEXT

define("||", TEXT, TEXT, returns=TEXT, sql="$1 || $2")
define("UPPER", TEXT, returns=TEXT, sql="upper($1)")
define("LOWER", TEXT, returns=TEXT, sql="lower($1)")
