"""Long work: it waits its turn off the threads that pages need, and gives its memory back."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import Flask, g, request

from models import threads
from models.errors import Unavailable

PLACES, PLACES_FOR_ONE_PERSON = 12, 6


class Line:
    """One piece of work runs at a time, since large files add up in memory and in Python's lock."""

    def __init__(self) -> None:
        self._people: list[str] = []
        self._joining, self._turn = threading.Lock(), threading.Lock()

    @contextmanager
    def turn(self, person: str) -> Iterator[None]:
        with self._joining:
            if len(self._people) >= PLACES or self._people.count(person) >= PLACES_FOR_ONE_PERSON:
                raise Unavailable("line_full", retry_after=10)
            self._people.append(person)
        try:
            with threads.aside(), self._turn:
                yield
        finally:
            with self._joining:
                self._people.remove(person)


# Apart, so that the morning's import never waits for an export of several years.
CHANGES, DOWNLOADS = Line(), Line()


def install(app: Flask) -> None:
    app.teardown_request(_give_memory_back)


@contextmanager
def heavy_work(line: Line = CHANGES) -> Iterator[None]:
    """For a view, or part of one, that can take longer than a page should."""
    if g.get("in_line"):
        yield
        return
    with line.turn(g.actor.name):
        g.in_line = True
        try:
            yield
        finally:
            g.in_line = False


def require_client() -> None:
    """Stop making what nobody is waiting for any more."""
    if request.environ.get("waitress.client_disconnected", bool)():
        raise Unavailable("client_left")


def _give_memory_back(_error: BaseException | None) -> None:
    """glibc keeps what was freed, separately for each thread, until it is asked for it."""
    if "in_line" in g and sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
