"""Emails and notifications go to the view SNOWPOND.LOCAL.OUTBOX. Nothing leaves the machine."""

from datetime import datetime
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import astuple

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BOOLEAN, TEXT, TIMESTAMP_LTZ
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.model.objects import ACCOUNT_ID, Integration
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.engine.syntax.names import Name

_MIME_TYPES = ("text/plain", "text/html")


class Message(Struct, frozen=True):
    sent_at: datetime
    integration: str
    recipients: str | None
    subject: str | None
    body: str


def deliver(engine: Engine, message: Message) -> Edit:
    return _messages(engine).put(str(uuid4()), message)


def notification_integration(session: Session, name: Name, type_: str) -> Integration:
    integration = session.lookup.get(Integration, name)
    if (integration.category, integration.type) != ("NOTIFICATION", type_):
        message = f"Integration '{integration.name}' is not a notification integration of TYPE = {type_}"
        raise invalid(message, Condition.WRONG_OBJECT_TYPE)
    return integration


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
        raise invalid(f"The {empty} of an email must not be empty", Condition.INVALID_ARGUMENT)
    if (mime_type or "").lower() not in _MIME_TYPES:
        raise invalid(
            f"Invalid MIME type '{mime_type}': expected {' or '.join(_MIME_TYPES)}", Condition.INVALID_ARGUMENT
        )
    integration = notification_integration(session, Name.parse(integration_name), "EMAIL")
    if not integration.enabled:
        raise invalid(f"Integration '{integration.name}' is not enabled", Condition.WRONG_STATE)
    allowed = {address.lower() for address in integration.properties.get("ALLOWED_RECIPIENTS", ())}
    for address in map(str.strip, recipients.split(",")):
        if "@" not in address[1:-1]:
            raise invalid(f"Invalid email address '{address}' among the recipients", Condition.INVALID_ARGUMENT)
        if allowed and address.lower() not in allowed:
            message = f"Email recipient '{address}' is not among the ALLOWED_RECIPIENTS of '{integration.name}'"
            raise invalid(message, Condition.ACCESS_DENIED)
    session.running.mark_not_retryable()
    engine = session.engine
    engine.store.save(deliver(engine, Message(engine.clock.now(), integration.name, recipients, subject, body)))
    return True


@system_view(
    "SNOWPOND.LOCAL.OUTBOX",
    result_columns("SENT_AT, INTEGRATION, RECIPIENTS, SUBJECT, BODY", {"SENT_AT": TIMESTAMP_LTZ}),
)
def outbox(session: Session, database: str) -> list[Row]:
    """A role sees what went through the integrations that it may use."""
    usable = {each.name for each in session.lookup.visible(ACCOUNT_ID, Integration)}
    sees_all = session.rights.allows(session.catalog.account, Privilege.MONITOR)
    return [astuple(each) for each in _messages(session.engine).values() if sees_all or each.integration in usable]


def _messages(engine: Engine) -> Journal[Message]:
    return engine.store.journal("outbox", Message)
