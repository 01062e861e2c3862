"""The backup that a server on SQLite makes each day without being asked."""

import logging
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from models import clock, files, installation
from models.database import db
from models.errors import Problem, Refusal, Unavailable

FOLDER = "backups"
RETRY_AFTER = 15 * clock.MINUTE
# Left free on the database's disk, which is enough for the largest import and months of work.
ROOM_FOR_THE_DATABASE = 256 * 2**20

log = logging.getLogger("buygate")


class Backup(NamedTuple):
    at: clock.Instant
    path: Path


class Failure(NamedTuple):
    at: clock.Instant
    problem: Problem


class Standing(NamedTuple):
    newest: clock.Instant | None
    kept: int
    overdue: bool
    failure: Failure | None
    on_the_same_disk: bool


# By data folder. In memory, since the usual cause is a disk that takes no more.
_failures: dict[Path, Failure] = {}


def standing() -> Standing | None:
    """None on PostgreSQL, where backups are the database's job."""
    if db.shared:
        return None
    kept, failure = _kept(), _failures.get(installation.current().folder)
    newest = kept[0].at if kept else None
    overdue = newest is not None and abs(clock.now() - newest) > clock.DAY + RETRY_AFTER
    return Standing(newest, len(kept), overdue, failure, _is_on_the_same_disk())


def make_if_due() -> None:
    if db.shared:
        return
    home, now = installation.current().folder, clock.now()
    try:
        # Of several servers on one folder, one does the work.
        with files.lock(home / "backup.lock"):
            _look_after(home, now)
    except TimeoutError:
        pass
    except (Refusal, OSError) as error:
        _failures[home] = Failure(now, _problem(error))
        log.error("The daily backup into %s failed: %s", _folder(), _failures[home].problem)


def _look_after(home: Path, now: clock.Instant) -> None:
    shutil.rmtree(_scratch(), ignore_errors=True)  # Left by a server that was stopped.
    if _is_on_the_same_disk():
        _give_up_old_ones_for(ROOM_FOR_THE_DATABASE)
    if not any(abs(now - backup.at) <= clock.DAY for backup in _kept()):
        if home in _failures and abs(now - _failures[home].at) < RETRY_AFTER:
            return
        try:
            log.info("Backed up to %s", _make(now))
        finally:
            shutil.rmtree(_scratch(), ignore_errors=True)
    _failures.pop(home, None)


def _problem(error: Refusal | OSError) -> Problem:
    """For a page, and so without the file's name."""
    if isinstance(error, OSError):
        return Problem("backup_folder_unusable", {"reason": error.strerror})
    if error.code == "backup_failed":
        return Problem("backup_folder_unusable", {"reason": error.facts["reason"]})
    return error.as_problem()


def _make(now: clock.Instant) -> Path:
    # Not its parents: they would be made on the wrong disk while a drive is unplugged.
    _folder().mkdir(mode=0o700, exist_ok=True)
    # For a while there is both a copy of the database and the zip of it.
    needed = 2 * db.size() + (ROOM_FOR_THE_DATABASE if _is_on_the_same_disk() else 0)
    if not _give_up_old_ones_for(needed):
        raise Unavailable("no_room_for_backup", megabytes=needed // 2**20 + 1)
    _scratch().mkdir(mode=0o700)
    installation.back_up(made := _scratch() / "made")
    moment = datetime.fromtimestamp(now // clock.SECOND, UTC)
    files.move(made, target := _folder() / f"daily-{moment:%Y-%m-%dT%H%M%SZ}-{_mark()}.zip")
    for old in _kept()[installation.current().settings.backup_keep :]:
        old.path.unlink()
    return target


def _give_up_old_ones_for(room: int) -> bool:
    """Whether so much is free. The oldest backups go if that is enough, but never the newest."""
    try:
        lacking, spare = room - shutil.disk_usage(_folder()).free, _kept()[1:]
        if lacking > sum(backup.path.stat().st_size for backup in spare):
            return False
        while lacking > 0:
            oldest = spare.pop().path
            lacking -= oldest.stat().st_size
            oldest.unlink()
            log.warning("Deleted %s, since the disk is nearly full", oldest)
    except OSError:
        return False
    return True


def _kept() -> list[Backup]:
    """Newest first. One that a wrong clock dated far ahead counts as old."""
    # A folder elsewhere may also hold the backups of another shop.
    mark = _mark() if installation.current().settings.backup_folder else "*"
    found, now = [], clock.now()
    with suppress(OSError):
        for path in _folder().glob(f"daily-*-{mark}.zip"):
            with suppress(ValueError):
                moment = datetime.strptime(path.name.rpartition("-")[0], "daily-%Y-%m-%dT%H%M%S%z")
                found.append(Backup(clock.instant(moment), path))
    return sorted(found, key=lambda backup: abs(now - backup.at))


def _folder() -> Path:
    home = installation.current()
    return home.folder / Path(home.settings.backup_folder or FOLDER).expanduser()


def _scratch() -> Path:
    return _folder() / f".unfinished-{_mark()}"


def _mark() -> str:
    home = installation.current()
    return home.sign("backup name", str(home.folder))[:8]


def _is_on_the_same_disk() -> bool:
    home = installation.current()
    try:
        return _folder().stat().st_dev == home.folder.stat().st_dev
    except OSError:
        return not home.settings.backup_folder
