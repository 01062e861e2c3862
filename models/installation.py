"""The data folder, which holds all state: settings, secret key and database."""

import hmac
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from peewee import BigIntegerField, IntegerField, TextField

from models import archive, database, files, migrations, scratch, settings
from models.database import Table, db
from models.engines import Engine
from models.engines.postgres import Postgres
from models.engines.sqlite import Sqlite
from models.errors import CannotStart
from models.settings import Settings

SETTINGS_FILE = "buygate.toml"
KEY_FILE = "secret_key"
DATABASE_FILE = "buygate.sqlite3"
LOCK_FILE = "in-use.lock"
RESTORING_FILE = "restore-unfinished"
STAGING_FOLDER = ".restoring"
BESIDE_THE_DATABASE = (SETTINGS_FILE, KEY_FILE)
IN_A_BACKUP = (DATABASE_FILE, *BESIDE_THE_DATABASE)


class InstallationRow(Table):
    """The one row in which a database says which key it belongs to, and whether it has moved."""

    id = IntegerField(primary_key=True)
    key_id = TextField()
    moved_at = BigIntegerField(null=True)
    erasures_to_compact = IntegerField()  # While there are any, free pages may hold their text.
    first_unindexed = BigIntegerField(null=True)  # See `tasks.indexing`.

    class Meta:
        table_name = "installation"


@dataclass(frozen=True)
class Installation:
    folder: Path
    settings: Settings
    secret_key: bytes = field(repr=False)
    overridden: Mapping[str, str] = field(repr=False)  # Settings that the environment gives.

    def sign(self, purpose: str, message: str = "") -> str:
        """A keyed hash. Naming its purpose keeps one use from standing in for another."""
        data = f"{purpose}\n{message}".encode(errors="replace")
        return hmac.digest(self.secret_key, data, "sha256").hex()

    @property
    def key_id(self) -> str:
        return self.sign("key id")[:16]


_current: Installation
_held = ExitStack()


def current() -> Installation:
    return _current


def use(changed: Settings) -> None:
    """Put settings into force in this process. Only those that are read at each use may differ."""
    global _current
    _current = replace(_current, settings=changed)


def read_folder(folder: Path, environment: Mapping[str, str]) -> Installation:
    """The folder's settings and key, which are made on first use. No database is opened."""
    overridden = settings.overrides(environment)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            folder.chmod(0o700)
        files.create_once(folder / SETTINGS_FILE, settings.first_file())
        files.create_once(folder / KEY_FILE, secrets.token_hex(32) + "\n")
        secret_key = (folder / KEY_FILE).read_bytes().strip()
        chosen = settings.load(folder / SETTINGS_FILE, overridden)
    except OSError as error:
        raise CannotStart("folder_unusable", folder=folder, reason=error.strerror) from None
    if len(secret_key) < 32:
        raise CannotStart("secret_key_short", file=folder / KEY_FILE)
    return Installation(folder.resolve(), chosen, secret_key, overridden)


def open_folder(folder: Path, environment: Mapping[str, str]) -> Installation:
    """Make this the process's installation, with its database open and up to date."""
    return open_home(read_folder(folder, environment))


def open_home(home: Installation) -> Installation:
    close()
    _held.enter_context(_lock(home, shared=True))
    open_database(home, engine_of(home))
    with _explaining_faults():
        require_not_moved()
        _require_key(home)
    return home


def close() -> None:
    """Let go of the folder and of this thread's connection."""
    _held.close()


@contextmanager
def alone(home: Installation) -> Iterator[None]:
    """Keep every server and command out of the folder, or refuse if one is using it."""
    close()
    with _lock(home, shared=False):
        try:
            yield
        finally:
            close()


def engine_of(home: Installation) -> Engine:
    if home.settings.database_url:
        return Postgres(home.settings.database_url)
    return Sqlite(home.folder / DATABASE_FILE)


def open_database(home: Installation, engine: Engine) -> None:
    """For a caller that holds the folder's lock."""
    global _current
    if (home.folder / RESTORING_FILE).exists():
        raise CannotStart("restore_unfinished", folder=home.folder)
    shutil.rmtree(home.folder / STAGING_FOLDER, ignore_errors=True)  # Of a restore that was killed.
    _held.enter_context(scratch.noted_in(home.folder))
    _current = home
    database.use(engine)
    _held.callback(engine.close)
    with _explaining_faults():
        if isinstance(engine, Postgres):
            migrations.bring_up_to_date(engine)
            return
        files.create_once(engine.path)
        if archive.is_backup(engine):
            raise CannotStart("database_is_backup")
        migrations.bring_up_to_date(engine, back_up_before)


def back_up(target: Path) -> None:
    folder = _current.folder
    archive.write(target, folder / DATABASE_FILE, [folder / name for name in BESIDE_THE_DATABASE])


def back_up_before(change: str) -> Path:
    # One name for each change, so that a server that fails and restarts cannot fill the disk.
    target = _current.folder / f"before-{change}.zip"
    back_up(target)
    return target


def require_not_moved() -> None:
    if InstallationRow.get().moved_at is not None:
        raise CannotStart("move_unfinished" if db.shared else "database_moved")


def record_key() -> None:
    InstallationRow.update(key_id=_current.key_id).execute()


def _require_key(home: Installation) -> None:
    if InstallationRow.get().key_id == home.key_id:
        return
    with database.locked():
        recorded = InstallationRow.get().key_id
        if db.shared and recorded not in ("", home.key_id):
            raise CannotStart("secret_key_differs", file=home.folder / KEY_FILE)
        record_key()


@contextmanager
def _lock(home: Installation, *, shared: bool) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(files.lock(home.folder / LOCK_FILE, shared=shared))
        except TimeoutError:
            code = "folder_in_maintenance" if shared else "folder_in_use"
            raise CannotStart(code, folder=home.folder) from None
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            raise CannotStart("folder_unusable", folder=home.folder, reason=reason) from None
        yield


@contextmanager
def _explaining_faults() -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (OSError, *db.faults)
    try:
        yield
    except faults as error:
        raise CannotStart("database_unusable", reason=str(error).splitlines()[0]) from None
