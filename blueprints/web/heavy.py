"""Keeping heavy requests from taking every thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from models.errors import Unavailable

_heavy_places, _heavy_turn = threading.Semaphore(2), threading.Lock()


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
