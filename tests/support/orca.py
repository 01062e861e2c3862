"""Orca, the screen reader of Linux desktops, and what it says."""

import fcntl
import re
import tempfile
from pathlib import Path

from tests.support.desktop import eventually, need

# With no sound card the speech server can hang. Orca logs each phrase before it gets that far.
CUSTOMIZATIONS = """
import orca.debug, orca.speech
orca.speech.init = lambda: None
orca.debug.debugFile.reconfigure(line_buffering=True)
"""


class Orca:
    def __init__(self, desktop):
        need("orca")
        self.desktop, self.log, self._heard = desktop, desktop.home / "orca.log", 0
        # Orca runs once for each user, so a second run of the tests waits for the first.
        lock = Path(tempfile.gettempdir(), "buygate-orca.lock")
        fcntl.flock(desktop.enter_context(lock.open("w")), fcntl.LOCK_EX)
        (folder := desktop.home / ".local/share/orca").mkdir(parents=True)
        (folder / "orca-customizations.py").write_text(CUSTOMIZATIONS)
        self.log.touch()
        desktop.start("orca", "--debug-file", str(self.log))
        self.says("Screen reader on")

    def speech(self):
        """All that it has said since the last key was pressed."""
        log = self.log.read_bytes()[self._heard :].decode(errors="replace")
        return " ".join(
            " ".join(re.findall(r"SPEECH OUTPUT: '(.*?)'(?: voice=|{| *$)", log, re.M)).split()
        )

    def says(self, *parts):
        """Wait until it has said all the parts, and return what it has said."""
        eventually(
            lambda: all(part in self.speech() for part in parts),
            lambda: f"Orca did not say {parts}, but: {self.speech()}",
        )
        return self.speech()

    def press(self, key):
        self._heard = self.log.stat().st_size
        self.desktop.xdotool("key", key)

    def type(self, text):
        self._heard = self.log.stat().st_size
        self.desktop.xdotool("type", text)
