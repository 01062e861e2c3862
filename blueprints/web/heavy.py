"""Long work: it waits its turn off the threads that pages need, and gives its memory back."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import g, request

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


@contextmanager
def heavy_work(line: Line = CHANGES) -> Iterator[None]:
    """For a view, or part of one, that can take longer than a page should."""
    if g.get("in_line"):
        yield
        return
    with line.turn(g.actor.name):
        began, g.in_line = time.thread_time(), True
        try:
            yield
        finally:
            g.in_line = False
            g.heavy_seconds = g.get("heavy_seconds", 0) + time.thread_time() - began


def require_client() -> None:
    """Stop making what nobody is waiting for any more."""
    if request.environ.get("waitress.client_disconnected", bool)():
        raise Unavailable("client_left")


def give_memory_back(_error: BaseException | None) -> None:
    """At the end of a request, when its view has let go of everything."""
    if g.get("heavy_seconds", 0) < 0.2:  # Less work than this cannot have taken much.
        return
    gc.collect()
    if sys.platform == "linux":  # glibc keeps what was freed, separately for each thread.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
