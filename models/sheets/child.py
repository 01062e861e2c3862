"""Parsing a workbook in a short-lived process, with caps on its time and memory.

A file of a few kilobytes can make a parser ask for gigabytes, loop or abort. That must end only
this process, and not the server.
"""

import gc
import json
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Literal

from models import processes
from models.errors import Refusal, TooLarge, Unavailable, Unsupported
from models.sheets import limits
from models.sheets.sheet import Sheet, from_json, to_json

_REFUSED = 3


def read(parser: Literal["xlsx", "xls", "web_page"], content: bytes) -> list[Sheet]:
    import subprocess

    # It is handed our import path, since working one out is a good part of Python's start-up.
    command = [sys.executable, "-S", "-P", "-m", __name__, parser]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        done = subprocess.run(
            command,
            input=content,
            capture_output=True,
            env=environment,
            timeout=limits.READING_SECONDS,
            **processes.DEAF_TO_CTRL_C,
        )
    except subprocess.TimeoutExpired:
        raise TooLarge("too_much_content") from None
    except OSError:
        raise Unavailable("busy", retry_after=5) from None
    if done.returncode == 0:
        return from_json(done.stdout)
    if done.returncode == _REFUSED:
        too_large, code, facts = json.loads(done.stdout)
        raise (TooLarge if too_large else Unsupported)(code, **facts)
    if done.returncode == 1:  # Python's own status: the fault is ours, and not the file's.
        raise RuntimeError(done.stderr.decode(errors="replace"))
    raise TooLarge("too_much_content")  # It was killed, or aborted for want of memory.


def _parse(parser: str) -> bytes:
    module = import_module(f"models.sheets.{parser}")
    try:
        sheets = module.read(sys.stdin.buffer.read())
        answer = to_json(sheets)
    except Refusal:
        raise
    except MemoryError:
        raise TooLarge("too_much_content") from None
    except BaseException:  # Parsers fail on a damaged file in any way, a Rust panic included.
        raise Unsupported("not_a_spreadsheet") from None
    if not sheets:
        raise Unsupported("not_a_spreadsheet")
    if len(sheets) > limits.SHEETS or len(answer) > limits.UNZIPPED_BYTES:
        raise TooLarge("too_much_content")
    return answer


def _cap_this_process() -> None:
    if sys.platform == "win32":
        return
    import resource

    for kind, most in (
        (resource.RLIMIT_CORE, 0),  # A dump would hold customers' addresses.
        (resource.RLIMIT_CPU, limits.READING_SECONDS),  # In case our parent is gone.
        (resource.RLIMIT_AS, limits.READING_MEMORY),
    ):
        with suppress(ValueError, OSError):  # The cap is lower already, or the system has none.
            resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    gc.disable()  # Neither collecting nor tidying up at the end is worth its time here.
    _cap_this_process()
    try:
        status, answer = 0, _parse(sys.argv[1])
    except Refusal as refusal:
        about = [isinstance(refusal, TooLarge), refusal.code, refusal.facts]
        status, answer = _REFUSED, json.dumps(about).encode()
    with os.fdopen(sys.stdout.fileno(), "wb") as pipe:
        pipe.write(answer)
    os._exit(status)
