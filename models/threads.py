"""A thread that must wait, or work for long, has another take its place meanwhile.

So the server's few threads are always there for pages, and it keeps no more than those when idle.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from models.errors import Unavailable

# Each holds a connection, and PostgreSQL allows 100 by default.
MOST_ASIDE = 64

_counting = threading.Lock()
_aside = 0
_replace: Callable[[int], None] | None = None


def replace_with(replace: Callable[[int], None] | None) -> None:
    """`replace` is told how many threads stand aside, whenever that changes."""
    global _replace
    with _counting:
        _replace = replace


@contextmanager
def aside() -> Iterator[None]:
    _count(+1)
    try:
        yield
    finally:
        _count(-1)


def _count(change: int) -> None:
    global _aside
    with _counting:
        if _aside + change > MOST_ASIDE:
            raise Unavailable("busy", retry_after=2)
        _aside += change
        if _replace:
            _replace(_aside)
