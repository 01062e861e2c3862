"""Quick requests take turns; a slow one holds nobody up.

SQLite lets go of Python's lock for each row. Threads that read side by side then spend a third of
their time handing that lock back and forth, so one after another is faster for all of them.
"""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

TURN_SECONDS = 0.02


class OneAtATime:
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
