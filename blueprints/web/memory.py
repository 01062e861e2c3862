"""Two requests to glibc, which would otherwise keep the memory of every large import."""

import ctypes
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Or each thread would keep a heap as large as its largest piece of work."""
    _ask("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """glibc keeps what was freed until it is asked for it."""
    _ask("malloc_trim", 0)


def _ask(function: str, *arguments: int) -> None:
    with suppress(AttributeError):  # Another system, or another C library.
        getattr(_libc, function)(*arguments)
