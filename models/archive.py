"""The backup file: a zip of the database and the files that go with it."""

import zipfile
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from models import scratch
from models.engines.sqlite import Sqlite
from models.errors import Invalid, Unavailable

# What zipfile raises for a file that is cut short, altered, or lacks a member.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)
_UNWRITABLE: tuple[type[Exception], ...] = (OSError, *Sqlite.faults)
_BACKUP_MARK = int.from_bytes(b"back")


def write(target: Path, database: Path, beside: Sequence[Path]) -> None:
    """Copy one moment of a database that others may be writing. The file is whole or absent."""
    try:
        with scratch.whole_or_absent(target) as draft:
            copy = draft.with_name(database.name)
            with closing(Sqlite(database)) as live:
                copy_to(live, copy)
            with closing(Sqlite(copy)) as copied:
                if damage := copied.damage():
                    raise Invalid("database_damaged", reason=damage[0])
                _drop_uploads(copied)
                _mark_as_backup(copied, True)
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                for path in (copy, *beside):
                    archive.write(path, path.name)
    except _UNWRITABLE as error:
        reason = getattr(error, "strerror", error)
        raise Unavailable("backup_failed", file=target, reason=reason) from None


def unpack(source: Path, database: Path, beside: Sequence[str]) -> None:
    """Put a backup's files into the folder of `database`, unless any of it is damaged."""
    try:
        with zipfile.ZipFile(source) as archive:
            archive.extractall(database.parent, [database.name, *beside])  # Checks each CRC.
        with closing(Sqlite(database)) as unpacked:
            if damage := unpacked.damage():
                raise ValueError(damage[0])
            if not is_backup(unpacked):
                raise ValueError("its database was not copied by buygate")
            _mark_as_backup(unpacked, False)
            unpacked.use_wal()
    except _UNREADABLE as error:
        reason = error.args[0] if error.args else "it is cut short"
        raise Invalid("backup_unusable", file=source, reason=reason) from None


def is_whole(path: Path, names: Sequence[str], *, read_through: bool = False) -> bool:
    """Whether the zip still lists these files, and if it is read through, still has their bytes."""
    try:
        with zipfile.ZipFile(path) as archive:
            return set(names) <= set(archive.namelist()) and not (
                read_through and archive.testzip()
            )
    except (OSError, *_UNREADABLE):
        return False


def copy_to(db: Sqlite, path: Path) -> None:
    db.execute_sql("VACUUM INTO ?", [str(path.absolute())])


def is_backup(db: Sqlite) -> bool:
    return bool(db.execute_sql("PRAGMA user_version").fetchone()[0] == _BACKUP_MARK)


def _drop_uploads(db: Sqlite) -> None:
    """They may have columns that were never imported, and a backup would outlive them."""
    db.execute_sql("PRAGMA foreign_keys = off")  # Then whole pages are wiped, not row by row.
    db.execute_sql("DELETE FROM import_upload")


def _mark_as_backup(db: Sqlite, marked: bool) -> None:
    """The mark keeps a copy from serving until it has been through a restore."""
    db.execute_sql(f"PRAGMA user_version = {_BACKUP_MARK if marked else 0}")
