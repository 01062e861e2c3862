"""What buygate needs of SQLite, and what it does not trust it with."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from models import database
from models.database import db
from tests.support.shop import ROOT

pytestmark = pytest.mark.sqlite_only

TRY_TO_WRITE = """
import pathlib, sys
from models.engines.sqlite import Sqlite
with Sqlite(pathlib.Path(sys.argv[1])).write_lock(0): pass
"""


def test_too_old_a_sqlite_is_refused_in_one_line_before_a_database_is_made(shop, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    shop.folder /= "new"
    [line] = shop.command("user", "list").stderr.splitlines()
    assert "needs SQLite 3.35 or newer, and this Python has 3.34.1" in line
    assert not list(shop.folder.glob("*.sqlite3"))


def test_a_commit_reaches_the_drive_on_macos_too(shop):
    assert (db.pragma("synchronous"), db.pragma("fullfsync")) == (2, 1)


def test_no_other_process_can_write_until_a_checkpoint_is_over(shop, monkeypatch):
    def another_process_writes():
        arguments = [sys.executable, "-c", TRY_TO_WRITE, db.path]
        tried = subprocess.run(arguments, capture_output=True, text=True, cwd=ROOT)
        assert not tried.returncode or "busy" in tried.stderr
        return not tried.returncode

    def commit():  # Its checkpoint comes last, when SQLite's own lock is free again.
        db.connection().commit()
        seen.append(another_process_writes())

    seen = []
    with monkeypatch.context() as patched:
        patched.setattr(db.obj, "commit", commit)
        shop.draft()
    db.connection().set_trace_callback(
        lambda sql: "checkpoint" in sql and seen.append(another_process_writes())
    )
    assert database.empty_log()
    assert seen == [False, False]
    assert another_process_writes()


def test_the_log_is_emptied_unless_somebody_is_reading_it(shop):
    log = shop.folder / "buygate.sqlite3-wal"
    with closing(sqlite3.connect(db.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM task")
        shop.draft()
        assert not database.empty_log()
    assert database.empty_log()
    assert log.stat().st_size == 0
