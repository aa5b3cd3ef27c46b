"""Runs pipes: notices new files, puts them in each pipe's queue, and loads the queue in batches."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from uuid import uuid4

from snowpond.engine.base.clock import iso_time
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.loading.copying.history import LOAD_FAILED, Load
from snowpond.engine.features.loading.copying.jobs import CopyJob
from snowpond.engine.features.loading.copying.loader import load_files
from snowpond.engine.features.loading.stages.files import find_files
from snowpond.engine.features.loading.stages.versions import VERSIONS
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Integration
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.store import Commit
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.folder_watcher import FolderWatcher, is_folder
from snowpond.scheduler.housekeeping import hourly
from snowpond.scheduler.jobs import in_worker, unattended_session
from snowpond.scheduler.notifications.outbox import Message, deliver
from snowpond.scheduler.pipes.pending import PendingNames
from snowpond.scheduler.pipes.pipe import Pipe, Stop, is_paused, why_stopped
from snowpond.scheduler.pipes.queue import FileState, PipeFile, Queue
from snowpond.scheduler.sources import Source, source

_FILES_PER_LOAD = 200
_LOOK_AGAIN_AFTER = timedelta(milliseconds=250)
_RETRY_AFTER = timedelta(minutes=1)
_COMPILATION_ERRORS = ("0A", "3D", "3F", "42")
"""Classes of SQLSTATE."""


class _Stall(NamedTuple):
    stop: Stop
    catalog_version: int
    retry_at: datetime | None
    """None if only a change in the catalog can help."""


@source
class Ingestion(Source):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self.queueing = Lock()
        """Held from finding that a queue accepts a file to having put it there."""
        self._due = dict.fromkeys((pipe.id for pipe in engine.catalog.all(Pipe)), engine.clock.now())
        self._running: set[int] = set()
        self._stalls: dict[int, _Stall] = {}
        self._pending = PendingNames()
        self._watcher = FolderWatcher(self._watched_folders, self._notice_paths)

    def next_due(self) -> datetime | None:
        return min(self._due_times().values(), default=None)

    def start_due(self, instant: datetime) -> None:
        for pipe_id, due in self._due_times().items():
            if due <= instant:
                self._due.pop(pipe_id, None)
                self._running.add(pipe_id)
                self.scheduler.spawn(self._run, pipe_id)

    def notice(self, commit: Commit) -> bool:
        if any(edit.collection.startswith("catalog/") for edit in commit.edits):
            self._pending.reset()
        elif names := [str(edit.key) for edit in commit.edits if edit.collection.startswith(VERSIONS)]:
            for pipe in self.engine.catalog.all(Pipe):
                self._pending.add(pipe.id, names if pipe.auto_ingest else ())
        else:
            return False
        return self._look_at_all()

    async def watch(self) -> None:
        if not self.engine.clock.frozen:
            await self._watcher.run()

    def look_at(self, pipe: Pipe) -> None:
        """Have the pipe look for work, even if it has stalled."""
        self._stalls.pop(pipe.id, None)
        self._due[pipe.id] = self.engine.clock.now()
        self.scheduler.wake()

    def discover(self, pipe: Pipe) -> bool:
        """Queue the files that have arrived, and say whether others are still being written."""
        if not pipe.auto_ingest or why_stopped(self.engine, pipe):
            return False
        names, is_unwatched = self._pending.take(pipe.id), pipe.url and self.engine.clock.frozen
        try:
            with self.queueing:
                queue = Queue(self.engine, pipe)
                whole, unfinished = queue.arrivals(None if is_unwatched else names)
                if whole:
                    self.engine.store.save(*queue.put(whole, FileState.QUEUED))
        except SqlError:
            self._pending.reset()
            raise
        self._pending.add(pipe.id, unfinished)
        return bool(unfinished)

    def why_not_loading(self, pipe: Pipe) -> Stop | None:
        """Why the pipe would not load a queued file now."""
        if stop := why_stopped(self.engine, pipe):
            return stop
        if is_paused(self.engine, pipe):
            return Stop("PAUSED")
        stall, now = self._stalls.get(pipe.id), self.engine.clock.now()
        holds = (
            stall
            and stall.catalog_version == self.engine.catalog.version
            and now < (stall.retry_at or now + _RETRY_AFTER)
        )
        return stall.stop if stall and holds else None

    def _due_times(self) -> dict[int, datetime]:
        """No watcher runs beside a frozen clock, so each step of an advance looks for itself."""
        due, clock = self._due.copy(), self.engine.clock
        if clock.frozen:
            due |= {
                pipe.id: clock.now()
                for pipe in self._listening()
                if Queue(self.engine, pipe).may_have_arrivals() and pipe.id not in self._stalls
            }
        return {pipe_id: instant for pipe_id, instant in due.items() if pipe_id not in self._running}

    def _listening(self) -> Iterator[Pipe]:
        pipes = self.engine.catalog.all(Pipe)
        return (pipe for pipe in pipes if pipe.auto_ingest and pipe.url and not why_stopped(self.engine, pipe))

    def _watched_folders(self) -> set[Path]:
        return {pipe.location(self.engine).folder for pipe in self._listening()}

    def _notice_paths(self, paths: Collection[Path] | None) -> None:
        """A folder that was moved in is one change, whatever it holds."""
        if paths is None or any(map(is_folder, paths)):
            self._pending.reset()
        else:
            for pipe in self._listening():
                folder = pipe.location(self.engine).folder
                self._pending.add(pipe.id, [p.relative_to(folder).as_posix() for p in paths if folder in p.parents])
        self._look_at_all()

    def _look_at_all(self) -> bool:
        pipes = self.engine.catalog.all(Pipe)
        self._due.update(dict.fromkeys((pipe.id for pipe in pipes), self.engine.clock.now()))
        if pipes:
            self.scheduler.wake()
        return bool(pipes)

    async def _run(self, pipe_id: int) -> None:
        try:
            self._watcher.follow()
            if pipe := self.engine.catalog.live(Pipe, pipe_id):
                with unattended_session(self.engine, pipe) as session:
                    await in_worker(session, partial(self._work, session, pipe))
        finally:
            self._running.discard(pipe_id)

    def _work(self, session: Session, pipe: Pipe) -> None:
        clock, version = self.engine.clock, self.engine.catalog.version
        try:
            if self.discover(pipe) and not clock.frozen:
                self._due.setdefault(pipe.id, clock.now() + _LOOK_AGAIN_AFTER)
            if self.why_not_loading(pipe):
                if (stall := self._stalls.get(pipe.id)) and stall.retry_at and stall.retry_at > clock.now():
                    self._due.setdefault(pipe.id, stall.retry_at)
                return
            self._stalls.pop(pipe.id, None)
            if queued := Queue(self.engine, pipe).entries(FileState.QUEUED):
                session.execute(_PipeLoad(pipe, dict(queued[:_FILES_PER_LOAD])).typed_as(pipe.definition))
                self._due[pipe.id] = clock.now()
        except SqlError as error:
            if error.condition.postgres_sqlstate.startswith(_COMPILATION_ERRORS):
                is_format = error.is_a(Condition.UNDEFINED_OBJECT) and error.message.startswith("File format")
                state = "STOPPED_FILE_FORMAT_DROPPED" if is_format else "STALLED_COMPILATION_ERROR"
                self._stalls[pipe.id] = _Stall(Stop(state, error.message + error.grant_note), version, None)
            else:
                self._due[pipe.id] = retry_at = clock.now() + _RETRY_AFTER
                self._stalls[pipe.id] = _Stall(Stop("STALLED_EXECUTION_ERROR", error.message), version, retry_at)


@dataclass(frozen=True)
class _PipeLoad(Statement):
    CHECKS = Checks.PLAN

    pipe: Pipe
    queued: Mapping[str, PipeFile]

    statement_kind = StatementKind(Verb.COPY)

    def run(self, session: Session, binds: Binds) -> Result:
        job, queue, name = self.pipe.job(session), Queue(session.engine, self.pipe), session.catalog.path(self.pipe)
        files, gone = find_files(job.location, self.queued)

        def queue_edits(loads: Sequence[Load]) -> Iterator[Edit]:
            yield from queue.forget(gone)
            for load in loads:
                standing = FileState.FAILED if load.status == LOAD_FAILED else FileState.LOADED
                yield from queue.put({load.name: self.queued[load.name].written}, standing)
            yield from _notifications(job, self.pipe, [load for load in loads if load.errors_seen])

        def with_pipe(load: Load) -> Load:
            return replace(load, pipe=name, pipe_id=self.pipe.id, received_on=self.queued[load.name].since)

        loads = load_files(job, files, amend=with_pipe, also=queue_edits)
        return Result((), [], affected=sum(load.rows_loaded for load in loads))


def _notifications(job: CopyJob, pipe: Pipe, faulty: Sequence[Load]) -> list[Edit]:
    session, catalog = job.session, job.session.catalog
    integration = pipe.error_integration and session.lookup.find(Integration, Name.exactly(pipe.error_integration))
    if not (faulty and integration and integration.enabled):
        return []
    body = {
        "version": "1.0",
        "messageId": str(uuid4()),
        "messageType": "INGEST_FAILED_FILE",
        "timestamp": iso_time(session.running.started),
        "accountName": [*catalog.lineage(pipe)][-1].name,
        "pipeName": catalog.qualified(pipe),
        "tableName": catalog.qualified(job.table),
        "stageLocation": job.location.label(""),
        "messages": [{"fileName": load.name, "firstError": load.first_error} for load in faulty],
    }
    text, info = json.dumps(body, ensure_ascii=False), {"pipe_name": session.catalog.qualified(pipe)}
    message = Message(session.running.started, integration.name, None, None, text, "SNOWPIPE", info)
    return [deliver(session.engine, message)]


@hourly
def forget_obsolete_files(engine: Engine) -> None:
    for pipe in engine.catalog.all(Pipe):
        if not why_stopped(engine, pipe):
            with engine.service(Ingestion).queueing:
                queue = Queue(engine, pipe)
                if edits := queue.forget(queue.obsolete()):
                    engine.store.save(*edits)
