"""File locks as signs of life. The kernel drops one when its last holder dies, however it dies."""

import fcntl
import os
from pathlib import Path


def take(path: Path | str, *, flags: int = 0, dir_fd: int | None = None) -> int:
    """Open a private file and lock it, or raise BlockingIOError. Closing it lets go."""
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | flags, 0o600, dir_fd=dir_fd)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(fd)
        raise
    return fd


def is_held(path: Path | str, *, dir_fd: int | None = None) -> bool:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK, dir_fd=dir_fd)
    except (FileNotFoundError, NotADirectoryError):
        return False
    try:
        fcntl.flock(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)  # Shared: two who ask do not see each other.
    except BlockingIOError:
        return True
    finally:
        os.close(fd)
    return False
