"""A graph's CONFIG: a JSON object, kept as it was typed."""

from decimal import Decimal
from typing import Any

import msgspec

from snowpond.engine.base.errors import Condition, invalid

_DECODER = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal)
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def parse_config(text: str) -> dict[str, Any]:
    try:
        return _DECODER.decode(text)
    except msgspec.DecodeError as error:
        raise invalid(f"Invalid CONFIG, which must be a JSON object: {error}", Condition.INVALID_ARGUMENT) from None


def merged_config(default: str | None, override: str | None) -> str | None:
    """USING CONFIG over CONFIG. Nested objects are merged key by key."""
    if default is None or override is None:
        return override or default
    return _ENCODER.encode(_merged(parse_config(default), parse_config(override))).decode()


def _merged(default: Any, override: Any) -> Any:
    if isinstance(default, dict) and isinstance(override, dict):
        return default | {key: _merged(default.get(key), value) for key, value in override.items()}
    return override
