"""A program and all that it starts, as one process group."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from models.console import logs

GRACE_SECONDS = 5.0
# After KILL, what is left of a group is dead but not yet reaped, or is stuck in the kernel.
REAP_SECONDS = 2.0

_TICK_SECONDS = 0.05
_INHERITED = ("PATH", "HOME", "TZ")
_ENVIRONMENT = {"PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
_READS_TO_EMPTY_A_PIPE = 2**20 // logs.LARGEST_WRITE


class Group:
    def __init__(self, argv: Sequence[str], folder: Path, lock: int, log: logs.Writer) -> None:
        """Start the program, which inherits `lock` and so holds it even if this server dies."""
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._log = log
        self._leader = subprocess.Popen(
            [each.encode() for each in argv],  # UTF-8, whatever the server's locale.
            cwd=folder,
            env=_ENVIRONMENT | inherited,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[lock],
            start_new_session=True,
        )
        assert self._leader.stdout
        self._pipe = self._leader.stdout
        self._output = selectors.PollSelector()
        self._output.register(self._pipe, selectors.EVENT_READ)

    @property
    def returncode(self) -> int | None:
        """The program's own, which is minus the signal's number if one ended it."""
        return self._leader.poll()

    def follow(self, seconds: float) -> None:
        """Log the output for so long, or until the program exits."""
        deadline = time.monotonic() + seconds
        while self.returncode is None and time.monotonic() < deadline:
            self._copy(_TICK_SECONDS)

    def end(self) -> Iterator[signal.Signals]:
        """End whatever is left of the group, yielding each signal that this takes."""
        for sent, seconds in ((signal.SIGTERM, GRACE_SECONDS), (signal.SIGKILL, REAP_SECONDS)):
            if self._signal(sent):
                yield sent
            deadline = time.monotonic() + seconds
            while self._signal(0) and time.monotonic() < deadline:
                self._copy(_TICK_SECONDS)
        self.follow(float("inf"))
        # Bounded, since a process that left the group can write to the pipe for ever.
        for _ in range(_READS_TO_EMPTY_A_PIPE):
            self._copy(0)
        self._log.write(b"", final=True)
        self._pipe.close()

    def _copy(self, timeout: float) -> None:
        if self._output.select(timeout):
            if output := os.read(self._pipe.fileno(), logs.LARGEST_WRITE):
                self._log.write(output)
            else:
                self._output.unregister(self._pipe)

    def _signal(self, number: int) -> bool:
        """Whether the group still had a member to receive it."""
        if self.returncode is not None:
            with suppress(ChildProcessError):  # As a container's first process, we get the orphans.
                os.waitpid(-self._leader.pid, os.WNOHANG)
        try:
            os.killpg(self._leader.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True
