"""A desktop of the test's own, for programs that need one: Orca and WebKit."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest

PATIENCE = 60


def eventually(probe, failure=""):
    """What `probe` returns, once that is true. A loaded machine only makes this slower."""
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        if time.monotonic() > deadline:
            pytest.fail(failure() if callable(failure) else failure)
        time.sleep(0.05)
    return found


def need(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}; .ci/run names the packages")


class Desktop(ExitStack):
    """A display, a session bus and a window manager, with a home folder that nobody else uses."""

    def __init__(self, home):
        super().__init__()
        need("Xvfb", "dbus-daemon", "openbox", "xdotool")
        self.home = home
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            # Mesa ignores HOME, so its cache would make every run quicker than a machine's first.
            "XDG_CACHE_HOME": str(home / ".cache"),
            "LANG": "C.UTF-8",
            "ACCESSIBILITY_ENABLED": "1",
            "GSETTINGS_BACKEND": "memory",
        }

    def open(self):
        display = self._first_line("Xvfb", "-displayfd", "1", "-screen", "0", "1440x1000x24")
        self.environment["DISPLAY"] = f":{display}"
        bus = self._first_line("dbus-daemon", "--session", "--nofork", "--print-address")
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = bus
        ready = self.home / "window-manager-is-ready"
        self.start("openbox", "--startup", f"touch {ready}")
        eventually(ready.exists, "openbox did not start")
        return self

    def start(self, *command, stdout=subprocess.DEVNULL):
        """Run a program until the desktop closes, which also ends whatever it has started."""
        process = subprocess.Popen(
            command,
            env=self.environment,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.enter_context(process)
        self.callback(_end, process)
        return process

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *arguments], env=self.environment, check=True, timeout=PATIENCE)

    def _first_line(self, *command):
        return self.start(*command, stdout=subprocess.PIPE).stdout.readline().decode().strip()


def _end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        os.killpg(process.pid, signal.SIGKILL)
