"""Private files that survive a power cut, and locks that end with their process."""

import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


def create_once(path: Path, content: str = "") -> None:
    """Private from the start, and never seen half-written by a command that starts alongside."""
    if path.exists():
        return
    with draft_beside(path) as draft:
        draft.write_text(content, encoding="utf-8")
        _seal(draft)
        with suppress(FileExistsError):
            # FAT and exFAT have no links. On Windows, renaming also leaves an existing file alone.
            (os.rename if sys.platform == "win32" else os.link)(draft, path)
    sync_folder(path.parent)


@contextmanager
def draft_beside(target: Path) -> Iterator[Path]:
    """For a small file. One with customers' data needs `scratch`, which clears up after a kill."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as folder:
        yield Path(folder, "draft")


def move(source: Path, target: Path) -> None:
    """Afterwards the target is the old file or the new one, whole, whatever happens."""
    _seal(source)
    source.replace(target)
    sync_folder(target.parent)


def keep_copy(source: Path, target: Path) -> None:
    """For a file that is about to be replaced. It takes no room on a disk that has hard links."""
    try:
        target.hardlink_to(source)
    except FileNotFoundError:
        raise
    except OSError:
        shutil.copyfile(source, target)
        _seal(target)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _flush(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(path: Path, *, shared: bool = False, wait_seconds: float = 0.2) -> Iterator[None]:
    """Hold a lock or raise TimeoutError. It is SQLite's, which works on every system.

    SQLite takes it in steps. With no wait at all, two that come together can both be refused.
    """
    create_once(path)
    with closing(sqlite3.connect(path, timeout=wait_seconds, check_same_thread=False)) as holder:
        take = "BEGIN; SELECT * FROM sqlite_master" if shared else "BEGIN EXCLUSIVE"
        try:
            holder.executescript(f"PRAGMA journal_mode = off; {take}")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise TimeoutError(path) from None
        yield


def _seal(path: Path) -> None:
    path.chmod(0o600)
    with path.open("rb+") as file:
        _flush(file.fileno())


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        import fcntl

        with suppress(OSError):  # Network shares and some drives have no such command.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
