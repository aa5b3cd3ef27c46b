"""CREATE EVENT TABLE. It is a table with fixed columns, into which only the server inserts."""

from snowpond.engine.commands.objects.creating import Header, creates
from snowpond.engine.commands.objects.dropping import droppable
from snowpond.engine.commands.objects.properties import Properties
from snowpond.engine.features.ddl.tables.columns import ColumnSpec
from snowpond.engine.features.ddl.tables.creating import CreateTable
from snowpond.engine.features.ddl.tables.spec import TableSpec
from snowpond.engine.features.telemetry.tables import COLUMN_TYPES
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.dispatch import Statement
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader


@creates("EVENT TABLE")
def parse_create_event_table(reader: Reader, header: Header) -> Statement:
    columns = [ColumnSpec(Ident(name), type_) for name, type_ in COLUMN_TYPES.items()]
    spec = TableSpec(Properties(Options("CREATE EVENT TABLE", {})), columns, is_event=True)
    spec.read_more(reader)
    return CreateTable(header, spec)


droppable(Table, phrase="EVENT TABLE")
