"""The three parts, wired together: the engine, its scheduler, and the proxy in front."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Self

from snowpond.engine.base.definitions import CORE, load_definitions
from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.engine.base.settings import Settings
from snowpond.engine.runtime.embedded import AroundStatement, EmbeddedFrontEnd, ServeRequest
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.loopback import Address, LoopbackListener, OnConnect
from snowpond.engine.runtime.session import Session
from snowpond.errors import Error
from snowpond.process import without_garbage_collection
from snowpond.proxy.postgres.server import ListenSettings, Server
from snowpond.scripts import ScriptStatement

_log = get_logger(__name__)
_EVERYTHING = ("snowpond.engine", "snowpond.scheduler")


@dataclass
class Service:
    """Entering it returns once clients are accepted, or raises `Error`. Leaving it ends every thread."""

    settings: Settings
    listen: ListenSettings
    init: Sequence[ScriptStatement] = ()
    owns_process: bool = False
    """True for the command. It then tunes the garbage collector, and defers the features if the store is in memory."""
    stopping: Event = field(default_factory=Event)
    engine: Engine = field(init=False)
    port: int = field(init=False)

    @property
    def url(self) -> str:
        return f"postgresql://snowpond@{self.address(self.port)}/snowpond"

    def address(self, port: int) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.listen.host, self.listen.host)
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    def serve_http(self, port: int) -> int:
        """Speak Snowflake's protocol too, until the service stops. Returns the port, which is a free one for 0."""
        from snowpond.proxy.snowflake.server import HttpSettings, Server

        listen = self.listen
        settings = HttpSettings(
            host=listen.host, port=port, password=listen.password, tls_cert=listen.tls_cert, tls_key=listen.tls_key
        )
        with self._listening_on(port):
            server = Server(self.engine, settings)
        self._stack.callback(server.close)
        server.start()
        return server.port

    def request_stop(self) -> None:
        """Set `stopping`, and cut short what is running, `init` too."""
        self.stopping.set()
        if hasattr(self, "engine"):
            self.engine.cancel_all()

    def __enter__(self) -> Self:
        with ExitStack() as stack, _as_public_error():
            self.engine = stack.enter_context(self._open_engine())
            self.engine.service(EmbeddedFrontEnd).join = _join_session
            self.engine.service(LoopbackListener).open = self._open_loopback
            with self._listening_on(self.listen.port):
                server = Server(self.engine, self.listen)
            stack.callback(server.close)
            self.port = server.port
            self.engine.features.defer(partial(self._start_features, stack.enter_context(ExitStack())))
            stack.callback(self.engine.features.close)
            if not self._defers_features:
                self.engine.features.load()
            if self.init and self.engine.is_new:
                self._initialize()
            server.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def _defers_features(self) -> bool:
        """A store on disk may hold any kind of object, and work that is due."""
        return self.owns_process and self.settings.data is None

    def _open_engine(self) -> Engine:
        load = partial(self._load, CORE if self._defers_features else _EVERYTHING)
        engine = Engine(self.settings, load)
        if not engine.store.journal("init_unfinished", bool).get(0):
            return engine
        _log.warning("The store's --init did not finish last time, and no client has used it. Starting it afresh.")
        engine.close()
        engine.store.folder.discard()
        return Engine(self.settings, load)

    def _load(self, packages: Sequence[str]) -> None:
        with without_garbage_collection() if self.owns_process else nullcontext():
            load_definitions(*packages)

    def _start_features(self, stack: ExitStack) -> None:
        self._load(_EVERYTHING)
        from snowpond.engine.features.telemetry.tables import create_default_event_table
        from snowpond.scheduler.scheduler import Scheduler

        create_default_event_table(self.engine)
        scheduler = self.engine.service(Scheduler)
        scheduler.start()
        stack.callback(scheduler.stop)

    @contextmanager
    def _open_loopback(self, protocol: Dialect, password: str, on_connect: OnConnect) -> Iterator[Address]:
        """A private listener for one child process. It works before the server's own ports open."""
        from snowpond.proxy.snowflake import server as http

        server: Server | http.Server
        if protocol is Dialect.SNOWFLAKE:
            server = http.Server(self.engine, http.HttpSettings(password=password), on_connect)
        else:
            server = Server(self.engine, ListenSettings(port=0, password=password), on_connect)
        with closing(server):
            server.start()
            yield Address("127.0.0.1", server.port)

    @contextmanager
    def _listening_on(self, port: int) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.filename:
                raise Error(f"Cannot read {error.filename}: {error.strerror}") from error
            raise Error(f"Cannot listen on {self.listen.host}:{port}: {error.strerror or error}") from error

    def _initialize(self) -> None:
        store = self.engine.store
        unfinished = store.journal("init_unfinished", bool)
        store.save(unfinished.put(0, True))
        with self.engine.connect(on_notice=_log.info) as session:
            for statement in self.init:
                if self.stopping.is_set():
                    raise Error("Stopped before this statement", place=statement.place)
                with _as_public_error(statement.place):
                    session.execute(statement.text)
            if session.in_transaction:
                raise Error("The script ends inside a transaction", hint="Add COMMIT.", place=self.init[-1].place)
        store.save(unfinished.remove(0))


def _join_session(session: Session, around_statement: AroundStatement) -> ServeRequest:
    from snowpond.proxy.snowflake.embedded import join_session  # which imports Arrow

    return join_session(session, around_statement)


@contextmanager
def _as_public_error(place: str = "") -> Iterator[None]:
    try:
        yield
    except SqlError as error:
        raise Error(str(error), sqlstate=error.condition.postgres_sqlstate, hint=error.hint, place=place) from None
