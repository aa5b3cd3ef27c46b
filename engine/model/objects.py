"""The objects in the catalog. They are frozen: a change is a new value under the same id.

A subclass with a `KIND` of its own is stored and found again without more ado. A field that is added later needs a
default, so that old stores open.
"""

from collections.abc import Mapping
from datetime import datetime
from enum import IntEnum
from typing import ClassVar, TypeAlias

from msgspec import Struct, field

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.types import SqlType
from snowpond.engine.duck import sql
from snowpond.engine.duck.values import from_text
from snowpond.engine.model.grantable import GRANTABLE

ACCOUNT_ID = 0
INFORMATION_SCHEMA, INFORMATION_SCHEMA_ID = "INFORMATION_SCHEMA", -1
"""Every database has one, and none stores it."""
ParameterValue: TypeAlias = bool | int | str

KINDS: dict[str, type["CatalogObject"]] = {}


class Level(IntEnum):
    """What holds an object, as the number of qualifiers in its full name."""

    ACCOUNT = 0
    DATABASE = 1
    SCHEMA = 2


class Grant(Struct, frozen=True, kw_only=True):
    """A privilege on the object that keeps it."""

    privilege: str
    grantee: int
    granted_by: str
    created_on: datetime
    grant_option: bool = False
    future: str | None = None
    """The kind of object that it is for, if it is for those that a schema or database will hold."""


class AttachedPolicy(Struct, frozen=True):
    """A masking or row access policy that is set on a table or view, or a masking policy on a tag."""

    policy: int
    columns: tuple[str, ...]
    """The names of the columns that are its arguments. A masking policy masks the first."""
    is_mask: bool


class CatalogObject(Struct, frozen=True, kw_only=True):
    KIND: ClassVar[str] = "OBJECT"
    """As SQL spells it."""
    LEVEL: ClassVar[Level] = Level.SCHEMA
    NAMESPACE: ClassVar[str] = ""
    """Kinds that share one cannot share a name. By default a kind has its own."""
    SUPPORTS_UNDROP: ClassVar[bool] = False
    """DROP only marks it, and it stays for its retention time."""
    LISTED: ClassVar[bool] = True
    """False for a mere part of another object, which no SHOW or catalog view has."""

    id: int
    parent: int
    name: str
    quoted: bool = False
    created_on: datetime
    altered_on: datetime | None = None
    dropped_on: datetime | None = None
    dropped_version: int | None = None
    owner: str = "ACCOUNTADMIN"
    owner_is_database_role: bool = False
    comment: str | None = None
    tags: Mapping[int, str] = field(default_factory=dict)
    """Values by the id of their tag."""
    policies: tuple[AttachedPolicy, ...] = ()
    parameters: Mapping[str, ParameterValue] = field(default_factory=dict)
    """Those set on this object. `Catalog.parameter` finds inherited ones too."""
    grants: tuple[Grant, ...] = ()
    session_id: int | None = None
    """The session of a temporary object."""
    dialect: Dialect = Dialect.POSTGRES
    """That of the SQL that it holds. Before this was recorded, PostgreSQL's rules applied to all stored SQL."""

    def __init_subclass__(cls) -> None:
        if "KIND" in vars(cls):
            KINDS[cls.KIND] = cls
            cls.NAMESPACE = cls.NAMESPACE or cls.KIND

    @classmethod
    def noun(cls) -> str:
        """Its kind, as the error for a missing one spells it."""
        return cls.KIND.capitalize()

    @property
    def phrase(self) -> str:
        """Its kind, as GRANT tells kinds apart."""
        return self.KIND

    @property
    def privileges(self) -> tuple[str, ...]:
        """Those that can be granted on it."""
        return GRANTABLE.get(self.phrase, ())

    @property
    def basic_privilege(self) -> str:
        """The one that plain use of it needs, such as SELECT on a table."""
        return next(iter(self.privileges), "OWNERSHIP")

    @property
    def signature(self) -> tuple[str, ...] | None:
        """What tells apart the overloads of one name, for the kinds that have them."""
        return None


class Account(CatalogObject, frozen=True, kw_only=True):
    KIND = "ACCOUNT"
    LEVEL = Level.ACCOUNT


class Database(CatalogObject, frozen=True, kw_only=True):
    KIND = "DATABASE"
    LEVEL = Level.ACCOUNT
    SUPPORTS_UNDROP = True

    transient: bool = False
    imported: bool = False
    """As from a share: it can be read and dropped, and nothing in it can be changed or cloned."""


class Schema(CatalogObject, frozen=True, kw_only=True):
    KIND = "SCHEMA"
    LEVEL = Level.DATABASE
    SUPPORTS_UNDROP = True

    transient: bool = False
    managed_access: bool = False


class BuiltInHolder(CatalogObject, frozen=True, kw_only=True):
    """The database SNOWFLAKE, or a schema of it that holds real tables. Only their full names reach those."""

    KIND = "BUILT-IN HOLDER"
    LISTED = False

    owner: str = ""


class Relation(CatalogObject, frozen=True, kw_only=True):
    """Anything that FROM can name."""

    NAMESPACE = "RELATION"


class Column(Struct, frozen=True, kw_only=True):
    id: int
    name: str
    type: SqlType
    type_alias: str | None = None
    """The type as it was declared, such as BIGINT."""
    quoted: bool = False
    nullable: bool = True
    default: str | None = None
    """An expression, as it was typed."""
    sequence: int | None = None
    """The id of the sequence behind AUTOINCREMENT or `DEFAULT s.NEXTVAL`."""
    initial: str | None = None
    """The value, as `duck.values.to_text` writes it, in rows that are older than the column."""
    expression: str | None = None
    """What computes a virtual column, as it was typed."""
    comment: str | None = None
    tags: Mapping[int, str] = field(default_factory=dict)
    hidden: bool = False
    """Ours: stored and versioned like any other, but no user can name it."""

    @property
    def slot(self) -> str:
        return f"c{self.id}"

    def filler(self) -> sql.Tree:
        return from_text(sql.literal(self.initial), self.type)


class Constraint(Struct, frozen=True, kw_only=True):
    """A key, which Snowflake stores and shows and does not enforce, or a CHECK."""

    kind: str
    name: str
    columns: tuple[int, ...]
    referenced_table: int | None = None
    referenced_columns: tuple[int, ...] = ()
    condition: str | None = None
    """A CHECK's expression, as it was typed."""
    rely: bool = False
    rules: Mapping[str, str] = field(default_factory=dict)
    """The other properties that were declared, such as ON DELETE."""
    comment: str | None = None
    created_on: datetime | None = None


class Table(Relation, frozen=True, kw_only=True):
    KIND = "TABLE"
    SUPPORTS_UNDROP = True
    IS_EXTERNAL: ClassVar[bool] = False
    """Its rows are in files, and the store has neither them nor their history."""

    columns: tuple[Column, ...]
    """In the order of the physical table. A column's id is never used again."""
    last_column_id: int = 0
    constraints: tuple[Constraint, ...] = ()
    transient: bool = False
    cluster_by: str | None = None
    reclusters: bool = True
    created_version: int = 0
    """Time Travel reaches no further back."""
    purged_until: int = 0
    """Rows that ended at or before this version may be gone."""
    tracked_since: int | None = None
    """The version at which change tracking was turned on."""
    origin: int | None = None
    """The first table of a line of clones, all of which share their row ids."""
    schema_evolution: bool = False
    file_format: str | None = None
    """STAGE_FILE_FORMAT's options, as they were typed."""
    iceberg: Mapping[str, ParameterValue] | None = None
    """The options of an Iceberg table."""
    is_event: bool = False

    @property
    def phrase(self) -> str:
        return "ICEBERG TABLE" if self.iceberg else "EVENT TABLE" if self.is_event else self.KIND

    @property
    def visible_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if not column.hidden)

    @property
    def writable_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.visible_columns if not column.expression)


class View(Relation, frozen=True, kw_only=True):
    KIND = "VIEW"

    query: str
    text: str
    """The whole CREATE statement."""
    columns: tuple[Column, ...]
    secure: bool = False
    materialized: bool = False
    change_tracking: bool = False
    cluster_by: str | None = None

    @property
    def phrase(self) -> str:
        return "MATERIALIZED VIEW" if self.materialized else self.KIND

    @property
    def visible_columns(self) -> tuple[Column, ...]:
        return self.columns


class Warehouse(CatalogObject, frozen=True, kw_only=True):
    KIND = "WAREHOUSE"
    LEVEL = Level.ACCOUNT

    size: str = "XSMALL"
    auto_suspend: int | None = 600
    auto_resume: bool = True
    suspended: bool = False
    properties: Mapping[str, ParameterValue] = field(default_factory=dict)
    """Other options that size compute."""


class Role(CatalogObject, frozen=True, kw_only=True):
    KIND = "ROLE"
    LEVEL = Level.ACCOUNT

    implicit: bool = False
    """It was created on first mention, and so needs no grants outside `--strict`."""


class DatabaseRole(CatalogObject, frozen=True, kw_only=True):
    KIND = "DATABASE ROLE"
    LEVEL = Level.DATABASE


class User(CatalogObject, frozen=True, kw_only=True):
    KIND = "USER"
    LEVEL = Level.ACCOUNT

    properties: Mapping[str, ParameterValue] = field(default_factory=dict)
    implicit: bool = True
    """It exists only because it connected. It holds ACCOUNTADMIN, and outside `--strict` may use any role."""

    def default(self, what: str) -> str:
        """Its DEFAULT_ROLE, DEFAULT_WAREHOUSE or the like, as it was written. Empty if it has none."""
        return str(self.properties.get(f"DEFAULT_{what}", ""))

    @property
    def default_secondary_roles(self) -> tuple[()] | None:
        """As `Principal` has them."""
        chosen = self.default("SECONDARY_ROLES")
        return () if chosen == "[]" or (self.implicit and not chosen) else None


INTEGRATION_CATEGORIES = ("STORAGE", "NOTIFICATION", "API", "SECURITY", "EXTERNAL ACCESS")


class Integration(CatalogObject, frozen=True, kw_only=True):
    KIND = "INTEGRATION"
    LEVEL = Level.ACCOUNT

    category: str
    """One of `INTEGRATION_CATEGORIES`."""
    type: str
    enabled: bool = True
    properties: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
