"""Private folders for unfinished files, which may hold customers' data.

A process that is killed cannot remove its own. So each is noted in the data folder, and whoever
next opens that folder removes what was left.
"""

import json
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from models import files

_PREFIX, _NOTE = ".buygate-", ".note"
_LOCK_FILE = "scratch.lock"  # Shared by all who are using a folder, so that none is swept.

_data_folder: Path | None = None


@contextmanager
def noted_in(data_folder: Path) -> Iterator[None]:
    global _data_folder
    _data_folder = data_folder
    try:
        sweep()
        yield
    finally:
        _data_folder = None


@contextmanager
def folder(parent: Path) -> Iterator[Path]:
    path = parent.absolute() / f"{_PREFIX}{secrets.token_hex(8)}"
    with ExitStack() as held:
        # A full data disk is a good reason to take a backup, so it goes on without a note.
        with suppress(OSError, sqlite3.Error):
            if _data_folder:
                lock, note = _data_folder / _LOCK_FILE, _data_folder / f"{path.name}{_NOTE}"
                held.enter_context(files.lock(lock, shared=True, wait_seconds=60))
                held.callback(_drop, note, path)
                files.create_once(note, json.dumps(str(path.parent)))
        path.mkdir(mode=0o700)
        held.callback(shutil.rmtree, path, ignore_errors=True)
        yield path


@contextmanager
def whole_or_absent(target: Path) -> Iterator[Path]:
    """A path to write, alone in a private folder. Once written it takes the target's place."""
    with folder(target.parent) as beside:
        yield (draft := beside / "draft")
        files.move(draft, target)


def sweep() -> None:
    """Remove what killed processes left. While any folder is in use, it waits for the next call."""
    if not _data_folder or not any(_data_folder.glob(f"{_PREFIX}*")):
        return
    with suppress(OSError, sqlite3.Error), files.lock(_data_folder / _LOCK_FILE):
        for left in list(_data_folder.glob(f"{_PREFIX}*")):
            if left.suffix != _NOTE:
                shutil.rmtree(left, ignore_errors=True)
                continue
            with suppress(ValueError):
                path = Path(json.loads(left.read_bytes()), left.stem)
                if path.parent.exists():  # Or its drive may be unplugged.
                    shutil.rmtree(path, ignore_errors=True)
                    _drop(left, path)


def _drop(note: Path, path: Path) -> None:
    with suppress(OSError):
        if not path.exists():
            note.unlink()
