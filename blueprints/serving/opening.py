"""`serve --open`: the browser opens on this server, or on the one that runs already."""

import sqlite3
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from models import files, scratch
from models.errors import CannotStart

LOCK_FILE, ADDRESS_FILE = "serving.lock", "serving.url"
WAIT_SECONDS = 120


class Opening:
    """The first server on a data folder holds a lock there, and leaves its address beside it."""

    def __init__(self, folder: Path, *, wanted: bool) -> None:
        self._folder, self._wanted = folder, wanted
        self._address = folder / ADDRESS_FILE
        self._held, self._is_first = ExitStack(), False

    def opened_another(self) -> bool:
        """Ask before opening the database, or a newer version upgrades it under that server."""
        give_up_at = time.monotonic() + WAIT_SECONDS
        while self._another_runs() and self._wanted:
            with suppress(OSError):  # There is no address until it listens.
                url = self._address.read_text(encoding="utf-8")
                click.echo(f"buygate is serving {self._folder} already. Opening it.")
                webbrowser.open(url)
                return True
            if time.monotonic() > give_up_at:
                raise CannotStart("still_starting", folder=self._folder)
            time.sleep(0.2)
        return False

    def listening(self, url: str, setup_secret: str | None) -> None:
        url += f"/setup?secret={setup_secret}&or_home=1" if setup_secret else "/"
        if self._is_first:
            # A full disk must not keep the server from starting.
            with suppress(OSError), scratch.whole_or_absent(self._address) as draft:
                draft.write_text(url, encoding="utf-8")
        if self._wanted:
            click.echo("Keep this window open while you work. 使用期间请不要关闭此窗口。")
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    def _another_runs(self) -> bool:
        try:
            self._held.enter_context(files.lock(self._folder / LOCK_FILE))
            self._is_first = True
            self._address.unlink(missing_ok=True)
        except TimeoutError:
            return True
        except (OSError, sqlite3.Error):  # Opening the folder will say what is wrong with it.
            pass
        return False
