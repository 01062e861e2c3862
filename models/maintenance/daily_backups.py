"""The backup that a server on SQLite makes each day without being asked, and when an owner asks."""

import errno
import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from models import archive, clock, files, installation, scratch
from models.access.actors import Actor, Role
from models.access.writing import Replay, write_once
from models.database import db
from models.errors import Conflict, NotFound, Problem, Refusal, Unavailable

FOLDER = "backups"
RETRY_AFTER = 15 * clock.MINUTE
# Left free on the database's disk, which is enough for the largest import and months of work.
ROOM_FOR_THE_DATABASE = 256 * 2**20

log = logging.getLogger("buygate")


class Backup(NamedTuple):
    at: clock.Instant
    path: Path
    is_whole: bool


class Failure(NamedTuple):
    at: clock.Instant
    problem: Problem


class Standing(NamedTuple):
    folder: Path
    all: list[Backup]
    trouble: Problem | None
    failure: Failure | None
    on_the_same_disk: bool


@dataclass
class _Known:
    """What this process has seen. In memory, since a failure's usual cause is a full disk."""

    failure: Failure | None = None
    newest: Path | None = None
    read_through: dict[tuple[Path, int, int], bool] = field(default_factory=dict)


# By data folder and folder of backups, so that a new folder starts afresh.
_known: defaultdict[tuple[Path, Path], _Known] = defaultdict(_Known)


def standing() -> Standing | None:
    """None on PostgreSQL, where backups are the database's job."""
    if db.shared:
        return None
    found = _found()
    return Standing(_folder(), found, _trouble(found), _here().failure, _is_on_the_same_disk())


def make_if_due() -> None:
    if not db.shared:
        with suppress(TimeoutError, Unavailable), _at_work():
            _look_after(clock.now())


def make_now(actor: Actor, key: str) -> None:
    replay = Replay("backup", key, None)
    if db.shared:
        raise NotFound("not_found")
    if replay.earlier(actor):
        return
    try:
        with _at_work():
            _make(clock.now())
    except TimeoutError:
        raise Conflict("backup_under_way") from None
    write_once(actor, Role.OWNER, replay, lambda tx: tx.audit("backup.made"))


@contextmanager
def _at_work() -> Iterator[None]:
    """Of several servers on one folder, one does the work. A failure is noted for the pages."""
    known = _here()
    try:
        with files.lock(installation.current().folder / "backup.lock"):
            yield
    except TimeoutError:
        raise
    except (Refusal, OSError) as error:
        known.failure = Failure(clock.now(), problem := _problem(error))
        log.error("The backup into %s failed: %s", _folder(), problem)
        raise Unavailable(problem.code, **problem.facts) from None


def _look_after(now: clock.Instant) -> None:
    if _is_on_the_same_disk():
        _give_up_old_ones_for(ROOM_FOR_THE_DATABASE)
    known = _here()
    newest = next((each for each in _kept() if _reads_through(each.path)), None)
    if newest and abs(now - newest.at) <= clock.DAY and newest == _found()[0]:
        known.newest = newest.path
        # A backup that was asked for may have failed since. Tomorrow's would then fail too.
        if known.failure is None or known.failure.at < newest.at:
            known.failure = None
            return
    if not (known.failure and abs(now - known.failure.at) < RETRY_AFTER):
        _make(now)


def _trouble(found: list[Backup]) -> Problem | None:
    known = _here()
    if known.failure:
        return Problem("last_backup_failed")
    if not found:
        return Problem("backups_gone") if known.newest else None
    if not found[0].is_whole:
        return Problem("last_backup_damaged")
    if abs(clock.now() - found[0].at) > clock.DAY + RETRY_AFTER:
        return Problem("last_backup_old")
    return None


def _problem(error: Refusal | OSError) -> Problem:
    """For a page, and so without the file's name."""
    if isinstance(error, OSError):
        return Problem("backup_folder_unusable", {"reason": error.strerror})
    if error.code == "backup_failed":
        return Problem("backup_folder_unusable", {"reason": error.facts["reason"]})
    return error.as_problem()


def _make(now: clock.Instant) -> None:
    folder, known = _folder(), _here()  # An owner may choose another meanwhile.
    # Not its parents: they would be made on the wrong disk while a drive is unplugged.
    folder.mkdir(mode=0o700, exist_ok=True)
    # For a while there is both a copy of the database and the zip of it.
    needed = 2 * db.size() + (ROOM_FOR_THE_DATABASE if _is_on_the_same_disk() else 0)
    if not _give_up_old_ones_for(needed):
        raise Unavailable("no_room_for_backup", megabytes=needed // 2**20 + 1)
    moment = datetime.fromtimestamp(now // clock.SECOND, UTC)
    target = folder / f"daily-{moment:%Y-%m-%dT%H%M%SZ}-{_mark()}.zip"
    with scratch.whole_or_absent(target) as draft:
        installation.back_up(draft)
        if not archive.is_whole(draft, installation.IN_A_BACKUP, read_through=True):
            raise OSError(errno.EIO, os.strerror(errno.EIO))
    known.failure, known.newest, known.read_through[_version(target)] = None, target, True
    log.info("Backed up to %s", target)
    _delete_surplus()


def _delete_surplus() -> None:
    """Days are counted, so that neither damaged backups nor many in one hour push out the rest."""
    chosen = installation.current().settings
    days: set[date] = set()
    for backup in _found():
        day = clock.day_of(backup.at, chosen.timezone)
        if day not in days and len(days) >= chosen.backup_keep:
            backup.path.unlink()
        elif backup.is_whole:
            days.add(day)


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
    return [backup for backup in _found() if backup.is_whole]


def _found() -> list[Backup]:
    """Newest first. One that a wrong clock dated far ahead counts as old."""
    # A folder elsewhere may also hold the backups of another shop.
    mark = _mark() if installation.current().settings.backup_folder else "*"
    found, now = [], clock.now()
    with suppress(OSError):
        for path in _folder().glob(f"daily-*-{mark}.zip"):
            with suppress(ValueError, OSError):
                moment = datetime.strptime(path.name.rpartition("-")[0], "daily-%Y-%m-%dT%H%M%S%z")
                found.append(Backup(clock.instant(moment), path, _is_whole(path)))
    return sorted(found, key=lambda backup: abs(now - backup.at))


def _is_whole(path: Path) -> bool:
    """Quick enough for a page. The chore reads the newest through, and its finding counts too."""
    finding = _here().read_through.get(_version(path))
    return archive.is_whole(path, installation.IN_A_BACKUP) if finding is None else finding


def _reads_through(path: Path) -> bool:
    findings = _here().read_through
    if (version := _version(path)) not in findings:
        findings[version] = archive.is_whole(path, installation.IN_A_BACKUP, read_through=True)
    return findings[version]


def _version(path: Path) -> tuple[Path, int, int]:
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns


def _here() -> _Known:
    return _known[installation.current().folder, _folder()]


def _folder() -> Path:
    home = installation.current()
    return home.folder / Path(home.settings.backup_folder or FOLDER).expanduser()


def _mark() -> str:
    home = installation.current()
    return home.sign("backup name", str(home.folder))[:8]


def _is_on_the_same_disk() -> bool:
    home = installation.current()
    try:
        return _folder().stat().st_dev == home.folder.stat().st_dev
    except OSError:
        return not home.settings.backup_folder
