"""PUT and GET. The client moves the bytes, and the server says where to.

Of the stores that clients know, Google Cloud Storage is plain HEAD, PUT and GET, so the server poses as that:

    /files/SECRET         the one file of a PUT, for a client that takes a presigned URL
    /files/SECRET/NAME    any file of the statement, for a client that builds its own URLs

A secret stands for one statement, and so for one folder of one stage, in one direction.
"""

import mimetypes
import secrets
from collections import OrderedDict
from collections.abc import Iterator
from http import HTTPStatus
from itertools import chain, count
from os import fstat
from threading import Lock
from time import monotonic
from urllib.parse import quote, unquote

from msgspec import Struct, field

from snowpond.engine.api import Condition, Download, SqlError, Upload
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import FileRange, Json, Request, Response

_NEVER_IN_PARTS = 2**40
"""The size from which a client would upload a file in parts."""
_GZIP_SIGNATURE = b"\x1f\x8b"
_NOT_FOUND = Response.refusal(HTTPStatus.NOT_FOUND, "There is no such file, or its address has expired.")


class _Permit(Struct, frozen=True):
    transfer: Upload | Download
    created: float = field(default_factory=monotonic)
    numbers: Iterator[int] = field(default_factory=count)
    """For files that come without a name."""


class Transfers:
    """Any thread may use it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._permits: OrderedDict[str, _Permit] = OrderedDict()
        self._lock = Lock()

    def permit(self, transfer: Upload | Download, base_url: str, *, presigned: bool) -> Json:
        """What the answer to the statement tells the client."""
        secret = secrets.token_hex()
        with self._lock:
            self._permits[secret] = _Permit(transfer)
        self.expire(monotonic())
        # The endpoint is always given, since a client that lacks an address would turn to Google.
        stage: Json = {"locationType": "GCS", "location": f"{secret}/", "endPoint": f"{base_url}/files"}
        stage |= {"path": "", "region": "", "isClientSideEncrypted": False}
        stage["creds"] = {} if presigned else {"GCS_ACCESS_TOKEN": secret}
        told = {"stageInfo": stage, "parallel": transfer.parallel, "threshold": _NEVER_IN_PARTS}
        if isinstance(transfer, Download):
            return told | {
                "command": "DOWNLOAD",
                "src_locations": list(transfer.files),
                "presignedUrls": [f"{base_url}/files/{secret}/{quote(name, safe='')}" for name in transfer.files],
                "localLocation": transfer.folder,
                "encryptionMaterial": [],
            }
        if presigned:
            stage["presignedUrl"] = f"{base_url}/files/{secret}"
        return told | {
            "command": "UPLOAD",
            "src_locations": [transfer.source],
            "autoCompress": transfer.compresses,
            "overwrite": transfer.overwrites,
            "sourceCompression": transfer.source_compression.lower(),
        }

    def serve(self, request: Request) -> Response:
        secret, _, name = request.path.removeprefix("/files/").partition("/")
        if (permit := self._permits.get(secret)) is None:
            return _NOT_FOUND
        try:
            match request.method, permit.transfer:
                case "GET" | "HEAD", Download() as download:
                    return _sent(download, unquote(name))
                case "HEAD", Upload() as upload:
                    return Response(b"") if upload.exists(unquote(name)) else _NOT_FOUND
                case "PUT", Upload() as upload:
                    self._receive(request, upload, unquote(name), permit.numbers)
                    return Response(b"")
        except SqlError as error:  # clients retry most other statuses
            is_too_large = error.is_a(Condition.LIMIT_EXCEEDED)
            status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if is_too_large else HTTPStatus.UNPROCESSABLE_ENTITY
            return Response.refusal(status, str(error))
        return _NOT_FOUND

    def expire(self, now: float) -> None:
        with self._lock:
            while self._permits and (
                len(self._permits) > self._limits.transfers
                or next(iter(self._permits.values())).created + self._limits.address_seconds <= now
            ):
                self._permits.popitem(last=False)

    def _receive(self, request: Request, upload: Upload, name: str, numbers: Iterator[int]) -> None:
        pieces = request.pieces(self._limits.file_bytes)
        first = next(pieces, b"")
        upload.store(name or _implied_name(upload, first, numbers), chain([first], pieces))


def _implied_name(upload: Upload, start: bytes, numbers: Iterator[int]) -> str:
    """The name that the client has given a file that it sends to a presigned URL.

    Mostly it repeats the PUT for each file, under that name. Connector 4 does not for the files that it makes itself.
    """
    name = upload.source.replace("\\", "/").rpartition("/")[2]
    if "*" in name:
        name = name.replace("*", f"file{next(numbers)}")
    was_packed = upload.compresses and upload.source_compression in ("AUTO_DETECT", "NONE")
    if was_packed and start.startswith(_GZIP_SIGNATURE) and mimetypes.guess_type(f"/{name}")[1] != "gzip":
        return f"{name}.gz"
    return name


def _sent(download: Download, name: str) -> Response:
    try:
        file = download.files[name].open("rb")
    except (KeyError, FileNotFoundError):
        return _NOT_FOUND
    return Response(FileRange(file, 0, fstat(file.fileno()).st_size), content_type="application/octet-stream")
