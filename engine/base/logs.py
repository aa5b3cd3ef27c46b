"""Loggers that write one line for each event, so that a user's text can neither forge a line nor drive a terminal."""

import logging
from textwrap import indent
from traceback import format_exception

_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


def get_logger(name: str) -> logging.Logger:
    logger = logging.getLogger(name)
    logger.addFilter(_escape)
    return logger


def visible(text: str) -> str:
    """`text` with each control character written as an escape, but for its line feeds."""
    return "\n".join(line.translate(_ESCAPES) for line in text.split("\n"))


def _escape(record: logging.LogRecord) -> bool:
    record.msg, record.args = record.getMessage().translate(_ESCAPES), None
    if record.exc_info:  # an exception's message can quote a user too, so no line of a traceback starts at the margin
        record.exc_text = indent(visible("".join(format_exception(*record.exc_info))).rstrip(), "    ")
    return True
