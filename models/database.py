"""The open database, which lends a connection to each thread that uses it.

Most queries are peewee's. Those that run on every page, or for each task of a batch, are plain
SQL with `?` for parameters: building a query costs more than the database takes to answer it.
"""

import logging
import math
import threading
import time
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any, cast

import peewee

from models.chunks import chunked
from models.engines import Engine
from models.engines.postgres import Postgres
from models.engines.sqlite import LOCK_WAIT_MS
from models.errors import Unavailable

log = logging.getLogger("buygate")

_ROWS_TO_A_STATEMENT = 50
_TRY_WRITING_EVERY = 5

# This process's writers queue here, so that only one of them waits inside the database.
_writing = threading.RLock()

_wrote_at = -math.inf

_proxy = peewee.DatabaseProxy()
db = cast(Engine, _proxy)


class Table(peewee.Model):
    """Indexes, checks and triggers are in the migrations."""

    class Meta:
        database = _proxy
        legacy_table_names = False


class Numbered(Table):
    """A table whose key is a row id."""

    id = peewee.BigAutoField()


def use(engine: Engine) -> None:
    if _proxy.obj is not None:
        db.close()
    _proxy.initialize(engine)


def rows(sql: str, *params: Any) -> list[Any]:
    return list(db.execute_sql(db.native(sql), params).fetchall())


def tuples(query: Any) -> list[Any]:
    """The rows of a peewee query as the driver gives them, which is quicker than models."""
    return list(_proxy.execute(query).fetchall())


def rows_among(sql: str, values: Iterable[Any], *params: Any) -> Iterator[Any]:
    """For any number of values, which go where the statement has `IN ({})`, after `params`."""
    for some in chunked(values, 1000):
        yield from rows(sql.format(marks(some)), *params, *some)


def next_id(table: str) -> int:
    """For a row that others must refer to before it is inserted. Ask under the write lock."""
    return int(value(f"SELECT max(id) FROM {table}") or 0) + 1


def value(sql: str, *params: Any) -> Any:
    """The first column of the first row, or None."""
    found = rows(sql, *params)
    return found[0][0] if found else None


def execute(sql: str, *params: Any) -> int:
    """Run a statement and return how many rows it hit."""
    return int(db.execute_sql(db.native(sql), params).rowcount)


def execute_many(sql: str, params: Sequence[Sequence[Any]]) -> int:
    """Run a statement once for each set of parameters and return how many rows it hit."""
    if not params:
        return 0
    cursor = db.cursor()
    cursor.executemany(db.native(sql), params)
    return int(cursor.rowcount)


def insert_many(
    table: str, columns: Sequence[str], values: Sequence[Sequence[Any]], *, or_skip: bool = False
) -> None:
    """Many rows to a statement: after each one, a thread may have to wait for Python's lock."""
    if len(values) > _ROWS_TO_A_STATEMENT and not or_skip and isinstance(_proxy.obj, Postgres):
        _proxy.obj.copy_in(table, columns, values)
        return
    insert, row = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ", f"({marks(columns)})"
    skip = " ON CONFLICT DO NOTHING" * or_skip
    whole = len(values) - len(values) % _ROWS_TO_A_STATEMENT
    groups = [list(chain(*some)) for some in chunked(values[:whole], _ROWS_TO_A_STATEMENT)]
    execute_many(insert + ", ".join([row] * _ROWS_TO_A_STATEMENT) + skip, groups)
    execute_many(insert + row + skip, values[whole:])


def marks(values: Sized) -> str:
    return ", ".join("?" * len(values)) or "NULL"


@contextmanager
def locked(*, wait: bool = True) -> Iterator[None]:
    """A transaction that holds the single write lock. Operations use `access.write` instead."""
    try:
        with _turn_to_write(LOCK_WAIT_MS if wait else 0) as left_ms, db.write_lock(left_ms):
            yield
    except db.faults as error:
        raise unavailable(error) from error


def let_others_write() -> None:
    """Between the writes of a long job. Other processes try the lock ten times a second."""
    time.sleep(0.11)


def can_write() -> bool:
    """Found by trying, though not so often that asking could keep the disk busy."""
    global _wrote_at
    if not db.has_room():
        return False
    if time.monotonic() - _wrote_at > _TRY_WRITING_EVERY:
        try:
            with locked(wait=False):
                db.write_nothing()
        except Unavailable as refusal:
            return refusal.code == "busy"  # Somebody else is writing.
        _wrote_at = time.monotonic()
    return True


def empty_log() -> bool:
    """Leave no old page in a log or a snapshot. False if a reader or writer was in the way."""
    with suppress(Unavailable, *db.faults), _turn_to_write(LOCK_WAIT_MS) as left_ms:
        return db.empty_log(left_ms)
    return False


def compact() -> bool:
    """Rewrite the database's files without what was deleted. False if a reader was in the way."""
    try:
        with _turn_to_write(LOCK_WAIT_MS) as left_ms:
            return db.compact(left_ms)
    except db.faults as error:
        raise unavailable(error) from error


@contextmanager
def _turn_to_write(wait_ms: int) -> Iterator[int]:
    """Yields how much of the wait is left."""
    began = time.monotonic()
    if not _writing.acquire(timeout=wait_ms / 1000):
        raise Unavailable("busy", retry_after=2)
    try:
        yield max(0, wait_ms - round((time.monotonic() - began) * 1000))
    finally:
        _writing.release()


def unavailable(error: BaseException) -> Unavailable:
    """The refusal that stands for a database error."""
    global _wrote_at
    if db.is_busy(getattr(error, "orig", error)):
        return Unavailable("busy", retry_after=2)
    _wrote_at = -math.inf
    # A command's user is told in words. Only a server has a log, with room for the whole story.
    log.error("The database failed: %s", error, exc_info=error if log.hasHandlers() else None)
    with suppress(*db.faults):
        db.close()  # The connection may be broken; the next query opens a new one.
    return Unavailable("storage_fault", retry_after=10)


def faults() -> tuple[type[Exception], ...]:
    """The errors that the open database can raise."""
    return () if _proxy.obj is None else db.faults
