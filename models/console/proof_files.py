"""The private folder in which proofs are published, one to a file.

A server keeps each of its files locked, which tells them from those that a dead server left.
"""

import fcntl
import logging
import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from models.console import locks
from models.errors import Unavailable

FOLDER = "console-presence"
PREFIX = "bgproof_"  # By this, a proof that a program prints is kept out of its run's log.

log = logging.getLogger("buygate")


def new_proof() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def keeps_ownership(data_folder: Path) -> bool:
    """FAT disks and many network shares accept an owner and a mode, and then ignore them."""
    with tempfile.TemporaryDirectory(dir=data_folder) as probe:
        return _is_private(Path(probe).stat(), 0o700)


@contextmanager
def opened(data_folder: Path) -> Iterator[int]:
    """The folder, once it is known to be private. Claim through this, never through its path."""
    path = data_folder / FOLDER
    try:
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            if not _is_private(os.fstat(folder), 0o700):
                raise PermissionError("it must belong to the server's user and have mode 0700")
            # Another server must not sweep between a file's creation and its lock.
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield folder
        finally:
            os.close(folder)
    except OSError as error:
        log.error("%s cannot hold proofs: %s", path, error)
        raise Unavailable("local_presence_unavailable") from None


def publish(folder: int, name: str, proof: str) -> int:
    """Make the file appear whole or not at all, and return the descriptor that locks it."""
    draft = f".{name}.tmp"
    file = locks.take(draft, flags=os.O_EXCL, dir_fd=folder)
    try:
        os.fchmod(file, 0o600)
        with open(file, "w", encoding="ascii", closefd=False) as writer:
            writer.write(f"{proof}\n")
        os.fsync(file)
        os.rename(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        os.fsync(folder)
    except OSError:
        os.close(file)  # The next sweep removes what there is of it.
        raise
    return file


def is_still_private(file: int) -> bool:
    return _is_private(os.fstat(file), 0o600)


def remove(folder: int, name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(name, dir_fd=folder)


def remove_abandoned(folder: int) -> None:
    for name in os.listdir(folder):
        if name.endswith((".proof", ".proof.tmp")) and not locks.is_held(name, dir_fd=folder):
            remove(folder, name)


def _is_private(found: os.stat_result, mode: int) -> bool:
    # A folder inherits the set-group-id bit from its parent, and gives nobody access by it.
    return found.st_uid == os.geteuid() and stat.S_IMODE(found.st_mode) & 0o777 == mode
