"""Two requests to glibc, which would otherwise keep the memory of every large import."""

import ctypes
import sys
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Or each thread would keep a heap as large as its largest piece of work."""
    _ask("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """glibc keeps what was freed until it is asked for it."""
    _ask("malloc_trim", 0)


def _ask(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library.
            getattr(ctypes.CDLL(None), function)(*arguments)
