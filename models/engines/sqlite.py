"""SQLite: its settings, its locks and its words for a schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

import peewee

from models import files
from models.engines.grams import Fts5Index

LOCK_WAIT_MS = 5000


class Sqlite(peewee.SqliteDatabase):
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

    def __init__(self, path: Path, *, small: bool = False) -> None:
        self.path, self.grams = path, Fts5Index(self)
        pragmas = {
            "foreign_keys": "on",
            "synchronous": "full",
            "cache_size": -512 if small else -1024,
            "journal_size_limit": 2**26,
        }
        super().__init__(
            str(path), pragmas=pragmas, timeout=LOCK_WAIT_MS / 1000, lock_type="IMMEDIATE"
        )

    def native(self, sql: str) -> str:
        return sql

    @contextmanager
    def write_lock(self, *, wait: bool) -> Iterator[None]:
        if not wait:
            self.execute_sql("PRAGMA busy_timeout = 0")
        try:
            with self.atomic():
                yield
        finally:
            if not wait:
                self.execute_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_MS}")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that see one moment, and hold up no writer."""
        with self.atomic("DEFERRED"):
            yield

    def is_busy(self, error: BaseException) -> bool:
        return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")

    def others_may_be_waiting(self) -> bool:
        return True  # SQLite cannot tell.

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
            with self.atomic():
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
