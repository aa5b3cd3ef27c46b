"""A connection's opening: requests for encryption, the start-up message, and SCRAM-SHA-256."""

import hashlib
import hmac
import secrets
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from buenavista.postgres import ClientCommand

from snowpond.engine.api import Condition, SqlError, unsupported
from snowpond.engine.features.postgres.api import Fields, decoded, malformed
from snowpond.proxy.postgres.protocol import backend, frontend
from snowpond.proxy.postgres.protocol.channel import Channel

if TYPE_CHECKING:
    from ssl import SSLContext

_CANCEL_REQUEST, _TLS_REQUEST, _GSS_REQUEST = 80877102, 80877103, 80877104
_SASL_OFFER, _SASL_CONTINUE, _SASL_FINAL = 10, 11, 12
_SCRAM, _SCRAM_WITH_BINDING = "SCRAM-SHA-256", "SCRAM-SHA-256-PLUS"
_ROUNDS = 4096


class CancelRequest(NamedTuple):
    process_id: int
    secret_key: int


class Authenticator:
    """Checks a new connection's password. There is one password, for any user."""

    def __init__(self, password: str | None, certificate: Path | None, key: Path | None) -> None:
        self._password = password
        self._certificate = ""
        self._tls: SSLContext | None = None
        if certificate:
            import ssl

            self._certificate = Path(certificate).read_text("ascii", errors="ignore")
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(certificate, key, password="")  # never prompt for one

    def admit(self, channel: Channel) -> dict[str, str] | CancelRequest:
        """The start-up parameters of a client that has proved itself, unless it came only to cancel."""
        offers = {_TLS_REQUEST, _GSS_REQUEST}
        while (code := (fields := Fields(channel.read_body())).unsigned(4)) in offers:
            offers.remove(code)
            if code == _TLS_REQUEST and self._tls:
                channel.encrypt(self._tls)
            else:
                channel.write(b"N")
        if code == _CANCEL_REQUEST:
            return CancelRequest(fields.unsigned(4), fields.unsigned(4))
        major, minor = divmod(code, 2**16)
        if major != 3:
            raise unsupported(f"Version {major}.{minor} of PostgreSQL's protocol")
        given = frontend.startup_parameters(fields)
        extensions = [name for name in given if name.startswith("_pq_.")]
        if minor or extensions:
            channel.write(backend.negotiation(extensions))
        if not given.get("user"):
            raise SqlError("The start-up message names no user", Condition.INVALID_AUTHORIZATION)
        if self._password:
            self._check_password(channel, given["user"])
        return {name: value for name, value in given.items() if name not in extensions}

    def _check_password(self, channel: Channel, user: str) -> None:
        from scramp import ScramException

        binding = self._binding if channel.is_encrypted else None
        mechanisms = [_SCRAM_WITH_BINDING, _SCRAM] if binding else [_SCRAM]
        channel.write(backend.authentication(_SASL_OFFER, b"".join(map(backend.string, [*mechanisms, ""]))))
        first = Fields(_answer(channel))
        if (mechanism := first.string()) not in mechanisms:
            raise malformed("the client chose a way to sign in that was not offered")
        try:
            exchange = self._exchange(mechanism, binding)
            # libpq leaves the name empty, which scramp refuses. The proof is over what was really sent.
            opening = decoded(first.value() or b"")
            exchange.set_client_first(opening.replace(",n=,", ",n=unnamed,", 1))
            exchange.client_first_bare = opening.split(",", 2)[2]
            channel.write(backend.authentication(_SASL_CONTINUE, exchange.get_server_first().encode()))
            exchange.set_client_final(decoded(_answer(channel)))
            channel.write(backend.authentication(_SASL_FINAL, exchange.get_server_final().encode()))
        except (ScramException, ValueError, LookupError):
            raise SqlError(f'password authentication failed for user "{user}"', Condition.INVALID_PASSWORD) from None

    def _exchange(self, mechanism: str, binding: tuple[str, str] | None) -> Any:
        from scramp import ScramMechanism

        return ScramMechanism(mechanism).make_server(lambda user: self._verifier, binding)

    @cached_property
    def _verifier(self) -> tuple[bytes, bytes, bytes, int]:
        """RFC 5802's salt, keys and rounds. As in PostgreSQL, a password that SASLprep refuses is used as it is."""
        from scramp import ScramException
        from scramp.core import saslprep

        password, salt = self._password or "", secrets.token_bytes(16)
        with suppress(ScramException):
            password = saslprep(password)
        salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, _ROUNDS)
        client_key, server_key = (hmac.digest(salted, name, "sha256") for name in (b"Client Key", b"Server Key"))
        return salt, hashlib.sha256(client_key).digest(), server_key, _ROUNDS

    @cached_property
    def _binding(self) -> tuple[str, str] | None:
        """What ties the password's proof to this server's certificate. Some kinds of signature allow none."""
        from scramp import ScramException

        binding = "tls-server-end-point", self._certificate
        try:
            self._exchange(_SCRAM_WITH_BINDING, binding)
        except (ScramException, ValueError):
            return None
        return binding


def _answer(channel: Channel) -> bytes:
    code, body = channel.read_message()
    if code != ClientCommand.PASSWORD_MESSAGE:
        raise malformed("expected a password")
    return body
