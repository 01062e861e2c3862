"""What a server must see to on Windows."""

import atexit
import ctypes
import sys

_STANDARD_INPUT = -10
_QUICK_EDIT, _EXTENDED_FLAGS = 0x40, 0x80


def ignore_clicks_in_console() -> None:
    """A click there begins a selection, which halts output, and so each request at its log line."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.GetStdHandle.restype = ctypes.c_void_p
        console, mode = ctypes.c_void_p(kernel.GetStdHandle(_STANDARD_INPUT)), ctypes.c_ulong()
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            kernel.SetConsoleMode(console, mode.value & ~_QUICK_EDIT | _EXTENDED_FLAGS)
            atexit.register(kernel.SetConsoleMode, console, mode.value | _EXTENDED_FLAGS)
