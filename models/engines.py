"""Everything that differs between SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import peewee

from models import files
from models.errors import CannotStart

LOCK_WAIT_MS = 5000
_BACKUP_MARK = int.from_bytes(b"back")


class GramSearch(NamedTuple):
    """How to read the entries of `task_search` that have some grams."""

    condition: str
    parameter: Any
    order: str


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
        self.path = path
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

    def index_grams(self, entries: Sequence[tuple[int, str]]) -> None:
        self.cursor().executemany("INSERT INTO task_search (rowid, grams) VALUES (?, ?)", entries)

    def unindex_grams(self, entries: Sequence[tuple[int, str]]) -> None:
        # A contentless table forgets an entry only when it is told the entry's tokens.
        self.cursor().executemany(
            "INSERT INTO task_search (task_search, rowid, grams) VALUES ('delete', ?, ?)", entries
        )

    def find_grams(self, grams: Sequence[str], first: int, last: int) -> GramSearch:
        query = " ".join(f'"{gram}"' for gram in grams)
        return GramSearch("task_search MATCH ?", query, "task_search.rowid")

    def clear_grams(self) -> None:
        self.execute_sql("INSERT INTO task_search (task_search) VALUES ('delete-all')")

    def sum_by_gram(self, of_row: str) -> Iterator[tuple[str, int]]:
        """Each indexed gram, with an expression in `doc` summed over the rows that have it."""
        self.execute_sql(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.indexed_gram"
            " USING fts5vocab(main, task_search, instance)"
        )
        yield from self.execute_sql(f"SELECT term, sum({of_row}) FROM indexed_gram GROUP BY term")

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

    def copy_to(self, path: Path) -> None:
        self.execute_sql("VACUUM INTO ?", [str(path.absolute())])

    def is_backup(self) -> bool:
        return bool(self.execute_sql("PRAGMA user_version").fetchone()[0] == _BACKUP_MARK)

    def mark_as_backup(self, marked: bool) -> None:
        """The mark keeps a copy from serving until it has been through a restore."""
        self.execute_sql(f"PRAGMA user_version = {_BACKUP_MARK if marked else 0}")


class Postgres(peewee.PostgresqlDatabase):
    shared = True
    faults: tuple[type[Exception], ...]
    schema_words: ClassVar = {
        "row_id": "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
        "keyed": "",
        "and_text": "",  # An index entry has a size limit here.
        "search_index": """CREATE TABLE task_search (rowid BIGINT PRIMARY KEY, grams TEXT[]);
            CREATE INDEX task_search_grams ON task_search USING gin (grams)""",
    }
    position = "strpos"

    _WRITE_LOCK = int.from_bytes(b"buygateW")
    _MIGRATION_LOCK = int.from_bytes(b"buygateM")
    _OPTIONS: ClassVar[dict[str, Any]] = {
        "application_name": "buygate",
        "client_encoding": "UTF8",
        # A database that drops off the network must cost a 503, not a thread for good.
        "connect_timeout": 5,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
    }

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise CannotStart("postgres_driver_missing") from None
        self.faults = (peewee.DatabaseError, peewee.InterfaceError, psycopg.Error)
        try:
            given = psycopg.conninfo.conninfo_to_dict(url)
        except psycopg.Error:  # Its message can quote the password.
            raise CannotStart("database_url_unreadable") from None
        # peewee takes any other spelling of the scheme for the name of a database.
        url = "postgresql://" + url.partition("://")[2]
        options = {name: value for name, value in self._OPTIONS.items() if name not in given}
        # A prepared statement gets one plan for all values, but rare and common words need two.
        super().__init__(url, prefer_psycopg3=True, prepare_threshold=None, **options)

    def native(self, sql: str) -> str:
        return sql.replace("?", "%s")

    @contextmanager
    def write_lock(self, *, wait: bool) -> Iterator[None]:
        with self.atomic():
            # Reads after the lock must see its last holder's work, whatever the server's default.
            self.execute_sql(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                f"SET LOCAL lock_timeout = {LOCK_WAIT_MS if wait else 1};"
                # A machine that dies here must not keep the lock from all the others.
                "SET LOCAL idle_in_transaction_session_timeout = '30s';"
                f"SELECT pg_advisory_xact_lock({self._WRITE_LOCK})"
            )
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.atomic():
            self.execute_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield

    def is_busy(self, error: BaseException) -> bool:
        return getattr(error, "sqlstate", None) == "55P03"

    def others_may_be_waiting(self) -> bool:
        waiting = self.execute_sql(
            """SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database
               WHERE locktype = 'advisory' AND NOT granted AND datname = current_database()"""
        )
        return bool(waiting.fetchone())

    def analyze(self, *tables: str) -> None:
        self.execute_sql(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        self.execute_sql(f"SELECT pg_advisory_lock({self._MIGRATION_LOCK})")
        try:
            yield
        finally:
            self.execute_sql(f"SELECT pg_advisory_unlock({self._MIGRATION_LOCK})")

    @contextmanager
    def schema_change(self) -> Iterator[None]:
        if self.execute_sql("SHOW server_encoding").fetchone()[0] != "UTF8":
            raise CannotStart("database_not_utf8")
        with self.atomic():
            yield

    def forbid(self, table: str, change: str) -> None:
        name = f"{table}_no_{change.split()[0].lower()}"
        self.execute_sql(
            f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
            f" RAISE integrity_constraint_violation USING MESSAGE = '{table} keeps what was"
            f" written'; END $$; CREATE TRIGGER {name} BEFORE {change} ON {table}"
            f" FOR EACH ROW EXECUTE FUNCTION {name}()"
        )

    def index_grams(self, entries: Sequence[tuple[int, str]]) -> None:
        self.cursor().executemany(
            "INSERT INTO task_search VALUES (%s, string_to_array(%s, ' '))", entries
        )

    def unindex_grams(self, entries: Sequence[tuple[int, str]]) -> None:
        rows = [row for row, _grams in entries]
        self.execute_sql("DELETE FROM task_search WHERE rowid = ANY(%s)", [rows])

    def find_grams(self, grams: Sequence[str], first: int, last: int) -> GramSearch:
        """Walk the rows in order if matches are common, and otherwise sort what the index finds.

        Left to itself, the planner walks the whole table for some words that are in no row.
        """
        # The first probe is quick for a rare word. The second shows that a walk ends soon.
        common = all(
            self.execute_sql(
                """SELECT 1 FROM (SELECT grams FROM task_search WHERE rowid BETWEEN %s AND %s
                   ORDER BY rowid DESC LIMIT %s) AS newest WHERE grams @> %s OFFSET %s LIMIT 1""",
                [first, last, newest, list(grams), newest // 50],
            ).fetchone()
            for newest in (1000, 50_000)
        )
        # Each wording closes the other way: CASE hides the index, and + 0 the order.
        if common:
            condition, order = "CASE WHEN grams @> ? THEN TRUE END", "task_search.rowid"
        else:
            condition, order = "grams @> ?", "task_search.rowid + 0"
        return GramSearch(condition, list(grams), order)

    def clear_grams(self) -> None:
        self.execute_sql("DELETE FROM task_search")

    def sum_by_gram(self, of_row: str) -> Iterator[tuple[str, int]]:
        yield from self.cursor().stream(
            f"""SELECT gram, sum({of_row})::bigint FROM task_search AS entry (doc),
                LATERAL (SELECT DISTINCT unnest(grams)) AS its (gram) GROUP BY gram"""
        )

    def damage(self) -> list[str]:
        return []  # Its files are the server's to check, with pg_amcheck.

    def load(self, source: Sqlite, tables: Sequence[str]) -> None:
        """Inside a transaction, make these tables hold just what the source's do."""
        # References are lifted meanwhile, so that the order of the tables does not matter.
        references = self.execute_sql(
            """SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
               FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::text[]::regclass[])""",
            [list(tables)],
        ).fetchall()
        for table, name, _definition in references:
            self.execute_sql(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        for table in tables:
            self._load_table(source, table)
        for table, name, definition in references:
            self.execute_sql(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")

    def _load_table(self, source: Sqlite, table: str) -> None:
        names = [column.name for column in source.get_columns(table)]
        columns = ", ".join(f'"{name}"' for name in names)
        self.execute_sql(f"TRUNCATE {table}")
        with self.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
            for row in source.execute_sql(f"SELECT {columns} FROM {table}"):
                copy.write_row(row)
        if "id" in names:
            self.execute_sql(
                f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
            )


Engine = Sqlite | Postgres
