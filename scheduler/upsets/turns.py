"""Makes tasks that could run side by side run one at a time, in a fixed order, so that a drill can be repeated."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

import trio

from snowpond.engine.runtime.engine import Engine


class Turns:
    """Get it as `engine.service(Turns)`, and use it on the scheduler's thread. Without `pick`, no task waits."""

    def __init__(self, engine: Engine) -> None:
        self.pick: Callable[[Iterable[int]], int] | None = None
        """Which of the waiting tasks goes next, by their ids: `min` for the order of their creation."""
        self.contenders: set[int] = set()
        """The tasks that have waited beside another."""
        self._waiting: list[int] = []
        self._is_taken = False
        self._changed = trio.Event()

    @asynccontextmanager
    async def turn(self, task_id: int) -> AsyncIterator[None]:
        if self.pick is None:
            yield
            return
        await self._wait(task_id, self.pick)
        try:
            yield
        finally:
            self._set_taken(False)

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[None]:
        """For the task whose turn it is, while it waits for a graph that it has executed."""
        self._set_taken(False)
        try:
            yield
            while self._is_taken:
                await self._changed.wait()
        finally:
            self._set_taken(self.pick is not None)

    async def _wait(self, task_id: int, pick: Callable[[Iterable[int]], int]) -> None:
        from trio.testing import wait_all_tasks_blocked

        self._waiting.append(task_id)
        try:
            await wait_all_tasks_blocked()  # so that all the tasks that are ready have asked
            while self._is_taken or pick(self._waiting) != task_id:
                await self._changed.wait()
                await wait_all_tasks_blocked()
            if len(self._waiting) > 1:
                self.contenders.update(self._waiting)
            self._is_taken = True
        finally:
            self._waiting.remove(task_id)
            self._set_taken(self._is_taken)

    def _set_taken(self, is_taken: bool) -> None:
        self._is_taken = is_taken
        self._changed.set()
        self._changed = trio.Event()
