"""BUILD_SCOPED_FILE_URL, by which a query hands a staged file to a Python routine. No HTTP client can fetch one.

    https://snowpond.invalid/api/files/<stage's id>/<expiry>/<signature>/<path>

The signature is of the stage, the expiry and the user. Its key lasts as long as the server.
"""

import hmac
import re
import secrets
from urllib.parse import unquote

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.stages.locations import Location, Reference, locate
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.session import Session

_START = "https://snowpond.invalid/api/files/"
_URL = re.compile(rf"{re.escape(_START)}([0-9]{{1,18}})/([0-9]{{1,18}})/([0-9a-f]+)/(.*)")
_VALID_SECONDS = 24 * 3600
_KEY = secrets.token_bytes()


@function("BUILD_SCOPED_FILE_URL", TEXT, TEXT)
def build_scoped_file_url(call: Call, stage: BoundExpr, path: BoundExpr) -> BoundExpr:
    reference, lookup = Reference.parse(call.constant(stage) or ""), call.context.lookup
    if reference.kind is None or reference.path:
        raise invalid(f"The first argument of {call.name} must be just a stage", Condition.INVALID_ARGUMENT)

    def start(session: Session, binds: Binds) -> str:
        owner = reference.locate(session, lookup).owner
        assert owner
        expiry = int(session.engine.clock.now().timestamp()) + _VALID_SECONDS
        return f"{_START}{owner.id}/{expiry}/{_signature(session, owner.id, expiry)}/"

    call.context.private_session()  # the plan holds this session's look-up, so it is not to be cached
    url = sql.template("$1 || url_encode(ltrim($2, '/'))", call.context.parameter(TEXT, start).tree, path.tree)
    return BoundExpr(url, TEXT)


def scoped_location(session: Session, url: str) -> Location:
    if parts := _URL.fullmatch(url):
        stage_id, expiry = int(parts[1]), int(parts[2])
        is_signed = hmac.compare_digest(parts[3], _signature(session, stage_id, expiry))
        if is_signed and session.engine.clock.now().timestamp() < expiry and (owner := session.catalog.get(stage_id)):
            return locate(session.engine, owner, unquote(parts[4]))
    raise invalid(f"'{url[:80]}' is not a scoped URL of this user's, or has expired", Condition.ACCESS_DENIED)


def _signature(session: Session, stage_id: int, expiry: int) -> str:
    return hmac.new(_KEY, f"{stage_id}/{expiry}/{session.principal.user}".encode(), "sha256").hexdigest()[:32]
