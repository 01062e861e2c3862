"""Which requests run side by side. The server has a fixed number of threads for them all."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import g

from blueprints.web import memory
from models.errors import Unavailable

THREADS = 24
# Long work keeps its thread while it waits, so it may take only half of them.
PLACES, PLACES_FOR_ONE_PERSON = THREADS // 2, THREADS // 4
TURN_SECONDS = 0.02

# Apart, so that the morning's import never waits for an export of several years.
CHANGES, DOWNLOADS = threading.Lock(), threading.Lock()

_in_line: list[str] = []
_joining = threading.Lock()


class OneAtATime:
    """Quick requests take turns; a slow one holds nobody up.

    SQLite lets go of Python's lock for each row. Threads that read side by side then spend a third
    of their time handing that lock back and forth, so one after another is faster for all of them.
    """

    def __init__(self, app: WSGIApplication) -> None:
        self._app, self._turn, self._ends = app, threading.Lock(), 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        while not self._turn.acquire(timeout=max(0, self._ends - time.monotonic())):
            if time.monotonic() >= self._ends:  # Otherwise it is another request's turn by now.
                return self._app(environ, start_response)
        self._ends = time.monotonic() + TURN_SECONDS
        try:
            return self._app(environ, start_response)
        finally:
            self._turn.release()


@contextmanager
def heavy_work(kind: threading.Lock = CHANGES) -> Iterator[None]:
    """For a view, or part of one, that can take longer than a page should.

    One of each kind runs at a time, since large files add up in memory and in Python's lock.
    """
    if g.get("in_line"):
        yield
        return
    person = g.actor.name
    with _joining:
        if len(_in_line) >= PLACES or _in_line.count(person) >= PLACES_FOR_ONE_PERSON:
            raise Unavailable("line_full", retry_after=10)
        _in_line.append(person)
    g.in_line = True
    try:
        with kind:
            yield
    finally:
        g.in_line = False
        with _joining:
            _in_line.remove(person)
        memory.give_back()
