"""Taking a backup, and putting one back."""

import shutil
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from models import archive, files, installation
from models.errors import CannotStart, Conflict, Unsupported
from models.installation import DATABASE_FILE, RESTORING_FILE, SETTINGS_FILE, Installation
from models.maintenance import recovery
from models.maintenance.recovery import Recovered

_JOURNALS = tuple(f"{DATABASE_FILE}-{suffix}" for suffix in ("wal", "shm", "journal"))


@dataclass(frozen=True)
class Restored:
    recovered: Recovered
    replaced: Path | None  # A data folder with what was there before.
    settings_changed: bool


def back_up(folder: Path, environment: Mapping[str, str], target: Path) -> Installation:
    _require_sqlite(installation.read_folder(folder, environment))
    if target.exists():
        raise Conflict("backup_exists", file=target)
    home = installation.open_folder(folder, environment)
    installation.back_up(target)
    return home


def restore(folder: Path, environment: Mapping[str, str], source: Path) -> Restored:
    """The backup is verified and recovered off to the side, and only then takes its place."""
    was_in_use = (folder / SETTINGS_FILE).exists() or (folder / DATABASE_FILE).exists()
    home = installation.read_folder(folder, environment)
    _require_sqlite(home)
    staging = home.folder / installation.STAGING_FOLDER
    with installation.alone(home):
        try:
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(mode=0o700)
            archive.unpack(source, staging / DATABASE_FILE, installation.BESIDE_THE_DATABASE)
            _require_sqlite(installation.read_folder(staging, environment))
            staged = installation.open_folder(staging, environment)
            recovered = recovery.recover(_task_numbers(home.folder / DATABASE_FILE))
            installation.close()
            replaced = _swap(home, staging, keep=was_in_use)
        except OSError as error:
            raise CannotStart("restore_failed", reason=error) from None
        finally:
            installation.close()
            shutil.rmtree(staging, ignore_errors=True)
    return Restored(recovered, replaced, was_in_use and staged.settings != home.settings)


def recover_in_place(folder: Path, environment: Mapping[str, str]) -> Recovered:
    """For a database that something else has put back: pg_restore, or a disk snapshot."""
    home = installation.read_folder(folder, environment)
    with installation.alone(home):
        installation.open_database(home, installation.engine_of(home))
        installation.require_not_moved()
        return recovery.recover({})


def _require_sqlite(home: Installation) -> None:
    if home.settings.database_url:
        raise Unsupported("use_pg_dump")


def _task_numbers(path: Path) -> dict[str, int]:
    """How far each project's ids have got, if the database that is replaced can still tell."""
    # Read-only, so that even a damaged one is kept just as it was.
    read_only = f"{path.as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(read_only, uri=True)) as replaced:
        return dict(replaced.execute("SELECT slug, last_task_number FROM project"))
    return {}


def _swap(home: Installation, staging: Path, *, keep: bool) -> Path | None:
    # The last connection to close folds the log into the database, unless the disk is full.
    if any((staging / name).exists() for name in _JOURNALS):
        raise OSError("the restored database could not be written out")
    # Several files change, so nothing may open the folder until all of them have.
    files.create_once(home.folder / RESTORING_FILE)
    replaced = _keep(home) if keep else None
    for name in _JOURNALS:
        (home.folder / name).unlink(missing_ok=True)
    for name in installation.IN_A_BACKUP:
        files.move(staging / name, home.folder / name)
    (home.folder / RESTORING_FILE).unlink()
    files.sync_folder(home.folder)
    return replaced


def _keep(home: Installation) -> Path:
    prefix = f"replaced-{datetime.now(home.settings.timezone):%Y%m%d-%H%M}-"
    kept = Path(tempfile.mkdtemp(prefix=prefix, dir=home.folder))
    for name in (*installation.IN_A_BACKUP, *_JOURNALS):
        with suppress(FileNotFoundError):
            files.keep_copy(home.folder / name, kept / name)
    files.sync_folder(kept)
    files.sync_folder(home.folder)
    return kept
