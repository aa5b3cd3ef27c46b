"""What every PostgreSQL database starts with: types, the catalogs themselves, collations and access methods."""

from functools import cache

from snowpond.engine.features.postgres.pg_catalog.contents.registry import SYSTEM_OWNER, CatalogRows, Values, fixed
from snowpond.engine.features.postgres.pg_catalog.marks import PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.schema.names import quoted
from snowpond.engine.features.postgres.pg_catalog.schema.relations import SCHEMA_OIDS, all_relations
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, all_types, spellings

DEFAULT_TABLESPACE, UTF8 = 1663, 6
METHODS = {"heap": 2, "btree": 403, "hash": 405, "gist": 783, "gin": 2742, "brin": 3580, "spgist": 4000}
LANGUAGES = {"INTERNAL": 12, "SQL": 14, "JAVASCRIPT": 15, "PYTHON": 16}
_SYSTEM = SCHEMA_OIDS[PG_CATALOG]
_FIRST_FUNCTION_OID = 8000
_IO_SUFFIXES = {"typinput": "in", "typoutput": "out", "typreceive": "recv", "typsend": "send"}


def class_row(oid: int, schema: str, name: str, kind: str) -> Values:
    return {
        "oid": oid,
        "relname": name,
        "relkind": kind,
        "relam": METHODS["heap"] if kind in "rm" else 0,
        "relpersistence": "p",
        "reltuples": -1,
        "relispopulated": True,
        "relreplident": "d" if kind in "rm" else "n",
        "_label": quoted(name),
        "_path": f"{quoted(schema)}.{quoted(name)}",
    }


def attribute_row(relation: int, position: int, name: str, type_: PgType) -> dict[str, object]:
    return {"attrelid": relation, "attnum": position, "attname": name, **_attribute_of_type(type_.name)}


@fixed("pg_namespace")
def namespaces() -> CatalogRows:
    return [
        {"oid": oid, "nspname": name, "nspowner": SYSTEM_OWNER, "_label": name} for name, oid in SCHEMA_OIDS.items()
    ]


@fixed("pg_class")
def catalogs() -> CatalogRows:
    for each in all_relations().values():
        row = class_row(each.oid, each.schema, each.name, "v" if each.is_view else "r")
        yield {**row, "relnamespace": SCHEMA_OIDS[each.schema], "relowner": SYSTEM_OWNER, "relnatts": len(each.columns)}


@fixed("pg_attribute")
def catalog_columns() -> CatalogRows:
    for each in all_relations().values():
        for position, (name, type_) in enumerate(each.columns.items(), 1):
            yield attribute_row(each.oid, position, name, type_)


@fixed("pg_type")
def types() -> CatalogRows:
    for each in all_types().values():
        yield {
            "oid": each.oid,
            "typname": each.name,
            "typnamespace": _SYSTEM,
            "typowner": SYSTEM_OWNER,
            "typlen": each.size,
            "typtype": "p" if each.name.lstrip("_") in ("record", "unknown") else "b",
            "typcategory": each.category,
            "typisdefined": True,
            "typdelim": ",",
            "typelem": each.element and each.element.oid,
            "typarray": each.array_oid,
            "typtypmod": -1,
            "typcollation": (each.element or each).collation,
            **{f"typ{key}": value for key, value in _layout(each).items()},
            **{column: _io_functions().get(each.stem + suffix) for column, suffix in _IO_SUFFIXES.items()},
            "_spelling": each.spelling,
            "_spellings": [spelling for spelling, type_ in spellings().items() if type_ is each],
        }


@fixed("pg_proc")
def io_functions() -> CatalogRows:
    """Drivers know a type by the names of these."""
    shared = {"pronamespace": _SYSTEM, "proowner": SYSTEM_OWNER, "prolang": LANGUAGES["INTERNAL"], "prokind": "f"}
    return [{**shared, "oid": oid, "proname": name, "prosrc": name} for name, oid in _io_functions().items()]


@fixed("pg_language")
def languages() -> CatalogRows:
    return [{"oid": oid, "lanname": name.lower(), "lanowner": SYSTEM_OWNER} for name, oid in LANGUAGES.items()]


@fixed("pg_am")
def access_methods() -> CatalogRows:
    return [{"oid": oid, "amname": name, "amtype": "t" if name == "heap" else "i"} for name, oid in METHODS.items()]


@fixed("pg_tablespace")
def tablespaces() -> CatalogRows:
    return [{"oid": DEFAULT_TABLESPACE, "spcname": "pg_default", "spcowner": SYSTEM_OWNER}]


@fixed("pg_collation")
def collations() -> CatalogRows:
    shared = {"collnamespace": _SYSTEM, "collowner": SYSTEM_OWNER, "collisdeterministic": True, "collencoding": -1}
    for name, type_, provider in (("default", "text", "d"), ("C", "name", "c")):
        yield {**shared, "oid": all_types()[type_].collation, "collname": name, "collprovider": provider}


@cache
def _io_functions() -> dict[str, int]:
    names = {each.stem + suffix for each in all_types().values() for suffix in _IO_SUFFIXES.values()}
    text_only = {"aclitemrecv", "aclitemsend"}
    return {name: oid for oid, name in enumerate(sorted(names - text_only), _FIRST_FUNCTION_OID)}


@cache
def _attribute_of_type(name: str) -> Values:
    type_ = all_types()[name]
    return {
        "atttypid": type_.oid,
        "attlen": type_.size,
        "attcollation": type_.collation,
        "attislocal": True,
        **dict.fromkeys(("attstattarget", "attcacheoff", "atttypmod"), -1),
        **{f"att{key}": value for key, value in _layout(type_).items()},
    }


def _layout(type_: PgType) -> Values:
    storage = "m" if type_.name == "numeric" else "x" if type_.size == -1 else "p"
    return {"byval": 0 < type_.size <= 8, "align": {1: "c", 2: "s", 8: "d"}.get(type_.size, "i"), "storage": storage}
