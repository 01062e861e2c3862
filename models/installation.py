"""The data folder, which holds all state: settings, secret key and database."""

import hmac
import os
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from models import database, migrations, settings
from models.database import db
from models.engines import Engine, Postgres, Sqlite
from models.errors import CannotStart
from models.settings import Settings

SETTINGS_FILE = "buygate.toml"
KEY_FILE = "secret_key"
DATABASE_FILE = "buygate.sqlite3"


@dataclass(frozen=True)
class Installation:
    folder: Path
    settings: Settings
    secret_key: bytes = field(repr=False)

    def sign(self, purpose: str, message: str = "") -> str:
        """A keyed hash. Naming its purpose keeps one use from standing in for another."""
        data = f"{purpose}\n{message}".encode(errors="replace")
        return hmac.digest(self.secret_key, data, "sha256").hex()

    @property
    def key_id(self) -> str:
        return self.sign("key id")[:16]


_current: Installation


def current() -> Installation:
    return _current


def read_folder(folder: Path, environment: Mapping[str, str]) -> Installation:
    """The folder's settings and key, which are made on first use. No database is opened."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            folder.chmod(0o700)
        _create_once(folder / SETTINGS_FILE, settings.first_file())
        _create_once(folder / KEY_FILE, secrets.token_hex(32) + "\n")
        secret_key = (folder / KEY_FILE).read_bytes().strip()
        chosen = settings.load(folder / SETTINGS_FILE, environment)
    except OSError as error:
        raise CannotStart("folder_unusable", folder=folder, reason=error.strerror) from None
    if len(secret_key) < 32:
        raise CannotStart("secret_key_short", file=folder / KEY_FILE)
    return Installation(folder.resolve(), chosen, secret_key)


def open_folder(folder: Path, environment: Mapping[str, str]) -> Installation:
    """Make this the process's installation, with its database open and up to date."""
    global _current
    _current = read_folder(folder, environment)
    engine = _engine(_current)
    database.use(engine)
    try:
        migrations.bring_up_to_date(engine)
        _record_key(_current)
    except db.faults as error:
        raise CannotStart("database_unusable", reason=str(error).splitlines()[0]) from None
    return _current


def _engine(installation: Installation) -> Engine:
    if installation.settings.database_url:
        return Postgres(installation.settings.database_url)
    _create_once(installation.folder / DATABASE_FILE, "")
    return Sqlite(installation.folder / DATABASE_FILE, small=installation.settings.edge)


def _record_key(installation: Installation) -> None:
    if database.value("SELECT key_id FROM installation") == installation.key_id:
        return
    with database.locked():
        recorded = database.value("SELECT key_id FROM installation")
        if db.shared and recorded not in ("", installation.key_id):
            raise CannotStart("secret_key_differs", file=installation.folder / KEY_FILE)
        database.execute("UPDATE installation SET key_id = ?", installation.key_id)


def _create_once(path: Path, content: str) -> None:
    """Private from the start, and never seen half-written by a command that starts alongside."""
    if path.exists():
        return
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
