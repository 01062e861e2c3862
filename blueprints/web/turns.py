"""Quick requests take turns; a slow one holds nobody up.

SQLite lets go of Python's lock for each row. Threads that read side by side then spend a third of
their time handing that lock back and forth, so one after another is faster for all of them.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from models.errors import Unavailable

TURN_SECONDS = 0.02

_heavy_places, _heavy_turn = threading.Semaphore(2), threading.Lock()


class TakingTurns:
    def __init__(self, app: WSGIApplication) -> None:
        self._app, self._turn, self._ends = app, threading.Lock(), 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._turn.acquire(timeout=max(0, self._ends - time.monotonic())):
            return self._app(environ, start_response)
        self._ends = time.monotonic() + TURN_SECONDS
        try:
            return self._app(environ, start_response)
        finally:
            self._turn.release()


@contextmanager
def heavy_work() -> Iterator[None]:
    """One at a time, since large files add up in memory and slow whoever holds the write lock.

    Only one more may wait for long: each holds a thread, and the other requests need one too.
    """
    with ExitStack() as held:
        for lock, seconds in ((_heavy_places, 0.5), (_heavy_turn, 30)):
            if not lock.acquire(timeout=seconds):
                raise Unavailable("busy", retry_after=5)
            held.callback(lock.release)
        yield
