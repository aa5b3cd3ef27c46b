"""The module that a handler imports as `snowflake.telemetry`."""

from collections.abc import Mapping

from snowpond.engine.features.python.messages import SpanAttributes, SpanEvent
from snowpond.engine.features.python.worker.server import SERVER, plain_attributes


def add_event(name: str, attributes: Mapping[str, object] | None = None) -> None:
    SERVER.tell(SpanEvent(name, plain_attributes(attributes or {})))


def set_span_attribute(key: str, value: object) -> None:
    SERVER.tell(SpanAttributes(plain_attributes({key: value})))
