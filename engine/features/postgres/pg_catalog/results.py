"""A catalog query's columns and values, for the wire and for RESULT_SCAN."""

from collections.abc import Callable
from struct import pack
from typing import Any

from snowpond.engine.base import types
from snowpond.engine.base.types import SqlType
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType
from snowpond.engine.features.postgres.pg_catalog.translation.plans import CatalogPlan
from snowpond.engine.features.postgres.values.binary import Encoded, binary_writer
from snowpond.engine.features.postgres.values.parameters import INPUTS, ArrayParameter
from snowpond.engine.features.postgres.values.text import array_text, text_writer
from snowpond.engine.features.postgres.values.types import PostgresColumn, WireType
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session

_ENGINE_TYPES = {"numeric": types.number(scale=12), "xid": types.BIGINT}


def result_column(name: str, type_: PgType) -> PostgresColumn:
    return PostgresColumn(name, engine_type(type_), quoted=True, wire=WireType(type_.name, type_.oid, type_.size))


def engine_type(type_: PgType) -> SqlType:
    """The nearest of Snowflake's types. What has none is text."""
    return _ENGINE_TYPES.get(type_.name) or (INPUTS[type_.oid].type if type_.oid in INPUTS else types.TEXT)


def parameter_type(type_: PgType) -> SqlType:
    if type_.element and type_.element.oid in INPUTS:
        return ArrayParameter.of(type_.element.oid)
    return engine_type(type_)


def rows(plan: CatalogPlan, session: Session, binds: Binds) -> list[Row]:
    found = plan.rows(session, binds)
    converters = [_converter(each.type, session.parameters["TIMEZONE"]) for each in plan.fields]
    if not any(converters):
        return found
    return [
        tuple(convert(v) if convert and v is not None else v for convert, v in zip(converters, row, strict=True))
        for row in found
    ]


def _converter(type_: PgType, zone: str) -> Callable[[Any], Any] | None:
    """From DuckDB's value, which is not NULL, to the engine's. None if they are the same."""
    if type_.is_reference:
        return lambda pair: None if pair[0] is None else Encoded.of(pair[1], pair[0].to_bytes(4))
    if not (element := type_.element):
        return None
    write_text = text_writer(engine_type(element), zone)
    write_binary = binary_writer(engine_type(element), zone, result_column("", element).wire)

    def cell(value: Any) -> bytes:
        return pack("!i", -1) if value is None else len(data := write_binary(value)).to_bytes(4) + data

    def record(pair: dict[str, Any]) -> Encoded:
        data = pack("!iI", 2, element.oid) + cell(pair["x"]) + pack("!Iii", 23, 4, pair["n"])
        return Encoded.of(f"({write_text(pair['x'])},{pair['n']})", data)

    def array(values: list[Any]) -> Encoded:
        texts = [None if value is None else write_text(value) for value in values]
        bounds = pack("!ii", len(values), type_.lower_bound) if values else b""
        data = pack("!iiI", bool(values), None in values, element.oid) + bounds + b"".join(map(cell, values))
        return Encoded.of(array_text(texts) if type_.lower_bound else " ".join(map(str, texts)), data)

    return record if type_.name == "record" else array
