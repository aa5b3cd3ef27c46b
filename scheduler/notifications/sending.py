"""SYSTEM$SEND_EMAIL and SYSTEM$SEND_SNOWFLAKE_NOTIFICATION."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BOOLEAN, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function, session_function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Integration
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.notifications.outbox import Message, deliver, notification_integration

T = TypeVar("T")

_CONTENT_TYPES = {
    "EMAIL": ("text/html", "text/plain"),
    "QUEUE": ("application/json", "text/plain", "text/html"),
    "WEBHOOK": ("text/plain", "application/json", "text/html"),
}
"""What each type of integration can send, from the most preferred."""
_LONGEST_SUBJECT = 256
_PLACEHOLDER = "SNOWFLAKE_WEBHOOK_MESSAGE"


class EmailOptions(Struct, rename="camel", forbid_unknown_fields=True):
    subject: str | None = None
    to_address: list[str] | None = None
    cc_address: list[str] | None = None
    bcc_address: list[str] | None = None


@session_function("SYSTEM$SEND_EMAIL", TEXT, TEXT, TEXT, TEXT, TEXT, returns=BOOLEAN)
def send_email(
    session: Session,
    integration_name: str | None,
    recipients: str | None,
    subject: str | None,
    body: str | None,
    mime_type: str | None = "text/plain",
) -> bool:
    if not (integration_name and recipients and subject and body):
        given = {"integration": integration_name, "list of recipients": recipients, "subject": subject, "body": body}
        empty = next(part for part, value in given.items() if not value)
        raise _invalid(f"The {empty} of an email must not be empty")
    if (mime_type or "").lower() not in _CONTENT_TYPES["EMAIL"]:
        raise _invalid(f"Invalid MIME type '{mime_type}': expected text/plain or text/html")
    integration = _enabled_integration(session, integration_name, "EMAIL")
    _check_recipients(integration, map(str.strip, recipients.split(",")))
    _send(session, [_message(session, integration, body, recipients, subject)])
    return True


@function("SYSTEM$SEND_SNOWFLAKE_NOTIFICATION", ANY, ANY)
def send_notification_call(call: Call, message: BoundExpr, integration_configuration: BoundExpr) -> BoundExpr:
    given = [call.context.deferred(call.cast(each, TEXT), call.name) for each in (message, integration_configuration)]

    def send(session: Session, binds: Binds) -> str:
        contents, destinations = (each(session, binds) for each in given)
        messages = _entries(contents, str, "message")
        send_notification(session, messages, _entries(destinations, EmailOptions, "integration"))
        return "Enqueued notifications"

    return call.context.parameter(TEXT, send)


def send_notification(session: Session, contents: Mapping[str, str], destinations: Mapping[str, EmailOptions]) -> None:
    """One message for each integration, or none if any is refused."""
    for content_type in contents.keys() - _CONTENT_TYPES["QUEUE"]:
        raise _invalid(f"Invalid content type '{content_type}': expected text/plain, text/html or application/json")
    messages: dict[int, Message] = {}
    for name, options in destinations.items():
        integration = _enabled_integration(session, name)
        if integration.id in messages:
            raise _invalid(f"The integration '{name}' is given more than once")
        messages[integration.id] = _notification(session, integration, contents, options)
    _send(session, messages.values())


def _entries(argument: object, value_type: type[T], what: str) -> dict[str, T]:
    """The keys and values of an argument that is a JSON object in a string, or an array of such strings."""
    entries: dict[str, T] = {}
    try:
        given = msgspec.json.decode("null" if argument is None else str(argument))
        for each in given if isinstance(given, list) else [given]:
            parsed = msgspec.convert(msgspec.json.decode(each) if isinstance(each, str) else each, dict[str, Any])
            for key, value in parsed.items():
                if key in entries:
                    raise _invalid(f"The {what} '{key}' is given more than once")
                entries[key] = msgspec.convert(value, value_type)
    except (msgspec.MsgspecError, RecursionError) as error:
        hint = "Build it with the functions of SNOWFLAKE.NOTIFICATION, such as TEXT_PLAIN and INTEGRATION."
        raise SqlError(f"Invalid {what} of a notification: {error}", Condition.INVALID_ARGUMENT, hint=hint) from None
    if not entries:
        raise _invalid(f"A notification needs at least one {what}")
    return entries


def _notification(
    session: Session, integration: Integration, contents: Mapping[str, str], options: EmailOptions
) -> Message:
    accepted, properties = _CONTENT_TYPES[integration.type], integration.properties
    if (body := next((contents[each] for each in accepted if each in contents), None)) is None:
        raise _invalid(f"Integration '{integration.name}' needs a message of type {' or '.join(accepted)}")
    if integration.type != "EMAIL":
        if options != EmailOptions():
            raise _invalid(f"Integration '{integration.name}' sends no email, so it takes no subject or addresses")
        template = str(properties.get("WEBHOOK_BODY_TEMPLATE", _PLACEHOLDER))
        return _message(session, integration, template.replace(_PLACEHOLDER, body))
    if not (addressees := options.to_address or _listed(integration, "DEFAULT_RECIPIENTS")):
        raise _invalid(f"The email has no recipient: give toAddress, or DEFAULT_RECIPIENTS on '{integration.name}'")
    recipients = [*addressees, *(options.cc_address or ()), *(options.bcc_address or ())]
    _check_recipients(integration, recipients)
    subject = options.subject or str(properties.get("DEFAULT_SUBJECT", "Snowflake Email Notification"))
    if len(subject) > _LONGEST_SUBJECT:
        raise _invalid(f"The subject of an email has at most {_LONGEST_SUBJECT} characters")
    return _message(session, integration, body, ", ".join(recipients), subject)


def _enabled_integration(session: Session, name: str, type_: str | None = None) -> Integration:
    integration = notification_integration(session, Name.parse(name), type_)
    if not integration.enabled:
        raise invalid(f"Integration '{integration.name}' is not enabled", Condition.WRONG_STATE)
    return integration


def _listed(integration: Integration, key: str) -> tuple[str, ...]:
    value = integration.properties.get(key, ())
    return (value,) if isinstance(value, str) else value


def _check_recipients(integration: Integration, addresses: Iterable[str]) -> None:
    allowed = {address.lower() for address in _listed(integration, "ALLOWED_RECIPIENTS")}
    for address in addresses:
        if "@" not in address[1:-1]:
            raise _invalid(f"Invalid email address '{address}' among the recipients")
        if allowed and address.lower() not in allowed:
            message = f"Email recipient '{address}' is not among the ALLOWED_RECIPIENTS of '{integration.name}'"
            raise invalid(message, Condition.ACCESS_DENIED)


def _message(
    session: Session, integration: Integration, body: str, recipients: str | None = None, subject: str | None = None
) -> Message:
    now, info = session.engine.clock.now(), {"query_id": session.running.id}
    return Message(now, integration.name, recipients, subject, body, "STORED_PROCEDURE", info)


def _send(session: Session, messages: Iterable[Message]) -> None:
    session.running.mark_not_retryable()
    session.engine.store.save(*(deliver(session.engine, message) for message in messages))


def _invalid(message: str) -> SqlError:
    return invalid(message, Condition.INVALID_ARGUMENT)
