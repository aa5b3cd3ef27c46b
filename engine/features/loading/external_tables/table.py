"""The catalog's records of an external table."""

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.features.loading.formats.named import FileFormat
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.stages.locations import Location, locate
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.engine import Engine


class FileRegistry(Table, frozen=True, kw_only=True):
    """A row for each file that its parent, an external table, reads."""

    KIND = "FILE REGISTRY"
    LISTED = False


class ExternalTable(Table, frozen=True, kw_only=True):
    """Its first column is VALUE, and the others are virtual."""

    KIND = "EXTERNAL TABLE"
    SUPPORTS_UNDROP = False
    IS_EXTERNAL = True

    stage: int
    """By id, as is a named format: on Snowflake too, replacing either breaks the table."""
    path: str
    """A folder in the stage, with a final slash unless it is empty."""
    format: Format
    format_id: int | None = None
    pattern: str | None = None
    partition_by: tuple[int, ...] = ()
    has_manual_partitions: bool = False
    auto_refresh: bool = True

    def registry(self, catalog: Catalog) -> FileRegistry:
        [registry] = catalog.children(self.id, FileRegistry)
        return registry

    def why_invalid(self, catalog: Catalog) -> str | None:
        if not catalog.live(Stage, self.stage):
            return "its stage was dropped or replaced"
        if self.format_id and not catalog.live(FileFormat, self.format_id):
            return "its file format was dropped or replaced"
        return None

    def location(self, engine: Engine, below: str = "") -> Location:
        if reason := self.why_invalid(engine.catalog):
            message = f"External table {self.name} is invalid: {reason}"
            raise SqlError(message, Condition.WRONG_STATE, hint="Create the external table again.")
        return locate(engine, engine.catalog.get(self.stage), self.path + below.lstrip("/"))

    def current_format(self, catalog: Catalog) -> Format:
        named = catalog.live(FileFormat, self.format_id) if self.format_id else None
        return named.format if named else self.format
