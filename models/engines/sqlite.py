"""SQLite: its settings, its locks and its words for a schema."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import ClassVar

import peewee
from playhouse.pool import PooledSqliteDatabase

from models import files
from models.engines.grams import Fts5Index
from models.engines.pooling import Pooling
from models.errors import CannotStart, Unavailable

LOCK_WAIT_MS = 5000
LEAST_ROOM = 2**20
OLDEST = (3, 35)  # The first with RETURNING.


class Sqlite(Pooling, PooledSqliteDatabase):
    shared = False
    faults: tuple[type[Exception], ...] = (peewee.DatabaseError, sqlite3.DatabaseError)
    schema_words: ClassVar = {
        "row_id": "INTEGER PRIMARY KEY",
        "keyed": "WITHOUT ROWID",
        # With its text, an index can be searched without a visit to each row.
        "and_text": ", search_text",
        "search_index": """CREATE VIRTUAL TABLE task_search USING fts5(
            grams, content='', tokenize=ascii, detail=none, columnsize=0)""",
    }
    position = "instr"

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < OLDEST:
            needed = ".".join(map(str, OLDEST))
            raise CannotStart("sqlite_too_old", needed=needed, found=sqlite3.sqlite_version)
        self.path, self.grams = path, Fts5Index(self)
        pragmas = {
            "foreign_keys": "on",
            "synchronous": "full",
            "fullfsync": "on",  # On macOS a plain sync leaves the data in the drive's cache.
            "secure_delete": "on",  # What is deleted may be an address or an uploaded file.
            "busy_timeout": LOCK_WAIT_MS,
            "journal_size_limit": 2**26,
        }
        super().__init__(
            str(path),
            pragmas=pragmas,
            lock_type="IMMEDIATE",
            max_connections=None,
            check_same_thread=False,
        )

    def native(self, sql: str) -> str:
        return sql

    @contextmanager
    def write_lock(self, wait_ms: int) -> Iterator[None]:
        with self._only_writer(wait_ms), self._waiting(wait_ms), self.atomic():
            yield

    def has_room(self) -> bool:
        """On a full disk, small writes can still fit into the log while the others fail."""
        return shutil.disk_usage(self.path).free >= LEAST_ROOM

    def write_nothing(self) -> None:
        """Reaches the disk, which an UPDATE that changes no value would not."""
        self.pragma("user_version", self.pragma("user_version"))

    def empty_log(self, wait_ms: int) -> bool:
        # Writers wait while this waits for readers, so it gives up soon.
        with self._only_writer(wait_ms), self._waiting(250):
            return not self.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def size(self) -> int:
        """In bytes, as a copy would have them at most."""
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self.execute_sql(sql).fetchone()[0])

    def compact(self, wait_ms: int) -> bool:
        """Write the database anew, with nothing of what was deleted. Writers wait meanwhile."""
        with self._only_writer(wait_ms):
            self.grams.merge()
            self.execute_sql("VACUUM")
        return True

    @contextmanager
    def _only_writer(self, wait_ms: int) -> Iterator[None]:
        """Keeps other writers out for longer than SQLite does: until after the checkpoint.

        A commit lets go of SQLite's lock and may then checkpoint. Before SQLite 3.51.3, a write
        beside that checkpoint can corrupt the database (the "WAL-reset bug").
        """
        with ExitStack() as held:
            if not self.in_transaction():
                path = self.path.with_name("write.lock")
                try:
                    held.enter_context(files.lock(path, wait_seconds=wait_ms / 1000))
                except TimeoutError:
                    raise Unavailable("busy", retry_after=2) from None
                except OSError as error:
                    raise peewee.OperationalError(error) from error
            yield

    @contextmanager
    def _waiting(self, wait_ms: int) -> Iterator[None]:
        self.connection().execute(f"PRAGMA busy_timeout = {wait_ms}")
        try:
            yield
        finally:
            self.connection().execute(f"PRAGMA busy_timeout = {LOCK_WAIT_MS}")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that see one moment, and hold up no writer."""
        with self.atomic("DEFERRED"):
            yield

    def is_busy(self, error: BaseException) -> bool:
        return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")

    def analyze(self, *tables: str) -> None:
        """SQLite plans our queries well without statistics."""

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        # A file of its own, because a backup cannot be taken inside a transaction.
        with files.lock(self.path.with_name("migration.lock"), wait_seconds=600):
            self.use_wal()
            yield

    def use_wal(self) -> None:
        """The file remembers this, though a copy of it does not."""
        self.execute_sql("PRAGMA journal_mode = wal")

    @contextmanager
    def schema_change(self) -> Iterator[None]:
        # SQLite alters a table by making it anew, so references are checked at the end.
        self.execute_sql("PRAGMA foreign_keys = off")
        try:
            with self.write_lock(LOCK_WAIT_MS):
                yield
                if broken := self._broken_references():
                    raise peewee.IntegrityError(broken[0])
        finally:
            self.execute_sql("PRAGMA foreign_keys = on")

    def forbid(self, table: str, change: str) -> None:
        name = f"{table}_no_{change.split()[0].lower()}"
        self.execute_sql(
            f"CREATE TRIGGER {name} BEFORE {change} ON {table}"
            f" BEGIN SELECT RAISE(ABORT, '{table} keeps what was written'); END"
        )

    def damage(self) -> list[str]:
        """What is wrong with the file itself, in SQLite's words."""
        try:
            found = [line for (line,) in self.execute_sql("PRAGMA integrity_check(5)")]
            return self._broken_references() if found == ["ok"] else found
        except self.faults as error:
            return [str(error)]

    def _broken_references(self) -> list[str]:
        broken = self.execute_sql("SELECT * FROM pragma_foreign_key_check LIMIT 5")
        return [f"a row of {table} refers to a missing {parent}" for table, _, parent, _ in broken]
