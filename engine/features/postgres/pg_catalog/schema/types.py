"""PostgreSQL's types."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import unsupported
from snowpond.engine.base.types import SqlType
from snowpond.engine.features.postgres.pg_catalog.schema.facts import facts
from snowpond.engine.features.postgres.values.types import wire_type

_VECTORS = {"int2vector": "int2", "oidvector": "oid"}
_PHYSICAL = {
    **dict.fromkeys(("float4", "float8"), "DOUBLE"),
    **{name: name.upper() for name in ("date", "time", "timestamp", "timestamptz", "json", "interval")},
    "bool": "BOOLEAN",
    "bytea": "BLOB",
    "jsonb": "JSON",
    "numeric": "DECIMAL(38, 12)",
    "xid": "BIGINT",
}
_SYNONYMS = {"int": "int4", "decimal": "numeric", "float": "float8", "sql_identifier": "name"}
_DEFAULT_COLLATION, _C_COLLATION = 100, 950


@dataclass(frozen=True)
class PgType:
    name: str
    oid: int
    array_oid: int
    size: int
    category: str
    """`typcategory`, such as S for strings and N for numbers."""
    spelling: str
    """As SQL writes it."""
    stem: str
    """What the names of its input and output functions start with."""
    element: PgType | None = None
    caseless: bool = False
    """Its values are names, which compare without regard to case."""

    @property
    def physical(self) -> str:
        """The DuckDB type that holds it."""
        if self.element:
            return f"{self.element.physical}[]"
        return _PHYSICAL.get(self.name, "BIGINT" if self.category == "N" else "VARCHAR")

    @property
    def is_string(self) -> bool:
        return self.category in "SZX" or self.name == "aclitem"

    @property
    def is_reference(self) -> bool:
        """`regclass` and its kin: an OID that is written as a name."""
        return self.name.startswith("reg")

    @property
    def lower_bound(self) -> int:
        return 0 if self.name in _VECTORS else 1

    @property
    def collation(self) -> int:
        return _C_COLLATION if self.name == "name" else _DEFAULT_COLLATION if self.category == "S" else 0

    def array(self) -> PgType:
        if self.element or not self.array_oid:
            raise unsupported(f"An array of {self.spelling}")
        return _array_of(self)


@cache
def all_types() -> dict[str, PgType]:
    types = {name: PgType(name, *row) for name, row in facts("types").items()}
    types["name"] = replace(types["name"], caseless=True)
    types |= {name: replace(types[name], element=types[element]) for name, element in _VECTORS.items()}
    return types | {f"_{name}": _array_of(each) for name, each in types.items() if each.array_oid}


@cache
def spellings() -> dict[str, PgType]:
    """The types by each way to write them."""
    types = all_types()
    return {each.spelling: each for each in types.values()} | {k: types[v] for k, v in _SYNONYMS.items()} | types


def pg_type(name: str) -> PgType:
    if name not in spellings():
        raise unsupported(f"PostgreSQL's type {name}")
    return spellings()[name]


def standing_for(type_: SqlType) -> PgType:
    """The type as which clients get values of one of Snowflake's."""
    return all_types()[wire_type(type_).name]


def _array_of(element: PgType) -> PgType:
    name, spelling = f"_{element.name}", f"{element.spelling}[]"
    return PgType(name, element.array_oid, 0, -1, "A", spelling, "array_", element, element.caseless)
