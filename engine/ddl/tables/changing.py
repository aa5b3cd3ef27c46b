"""ALTER TABLE and DROP TABLE."""

from snowpond.engine.catalog.objects import Table
from snowpond.engine.ddl.tables.changing_columns import ChangeColumns
from snowpond.engine.objects import altering
from snowpond.engine.objects.dropping import droppable

altering.alterable(
    Table, altering.rename, altering.swap, altering.tags, ChangeColumns.parse, altering.ChangeOptions.parse
)
droppable(Table)
