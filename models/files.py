"""Private files that survive a power cut, and locks that end with their process."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


def create_once(path: Path, content: str = "") -> None:
    """Private from the start, and never seen half-written by a command that starts alongside."""
    if path.exists():
        return
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
    sync_folder(path.parent)


@contextmanager
def whole_or_absent(target: Path) -> Iterator[Path]:
    """A path to write, alone in a private folder. Once written it takes the target's place."""
    # Beside the target, because a full data disk is a good reason to take a backup.
    with tempfile.TemporaryDirectory(prefix=".buygate-", dir=target.parent) as scratch:
        yield (draft := Path(scratch, "draft"))
        move(draft, target)


def move(source: Path, target: Path) -> None:
    """Afterwards the target is the old file or the new one, whole, whatever happens."""
    source.chmod(0o600)
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    source.replace(target)
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(path: Path, *, shared: bool = False, wait_seconds: float = 0) -> Iterator[None]:
    """Hold a lock or raise TimeoutError. It is SQLite's, which works on every system."""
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
