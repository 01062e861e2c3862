"""A real server on a disk that is really full, and behind a lock that is really held."""

import errno
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing

import pytest
import requests

from blueprints.web import downloads
from models import database, installation
from models.database import db
from models.maintenance import daily_backups
from tests.maintenance import writes
from tests.support.everything import Filler
from tests.support.server import serving
from tests.support.shop import key


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk
    installation.close()
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    filler = disk / "filler"
    with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
        filler.write_bytes(bytes(shutil.disk_usage(disk).total + 1))
    return filler


def starter(server, tasks):
    session = server.sign_in("admin")
    selection = [{"task_id": task.task_id, "expected_task_version": 1} for task in tasks]
    body = {"start_key": key(), "tasks": selection}
    return session, lambda: session.post(f"{server.url}/tasks/start-purchases", json=body)


def assert_unavailable(response, code):
    assert (response.status_code, response.json()["code"]) == (503, code)
    assert int(response.headers["Retry-After"]) > 0


def test_a_held_lock_gives_503_loses_nothing_and_clears(shop, admin):
    drafts = shop.drafts(3)
    with serving(shop.environment) as server:
        session, start = starter(server, drafts)
        with shop.unchanged(), database.locked():
            assert_unavailable(start(), "busy")
            assert session.get(f"{server.url}/tasks").status_code == 200
        assert start().status_code == 200
    assert {shop.reread(task).status for task in drafts} == {"PENDING"}


@pytest.mark.sqlite_only
def test_a_full_disk_gives_503_loses_nothing_and_clears(shop, small_disk, tmp_path):
    shop.folder = small_disk / "data"
    shop.restart()
    shop.person("admin")
    drafts = shop.drafts(20)
    with serving(shop.environment) as server:
        session, start = starter(server, drafts)
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Or the log would have room to reuse.
        filler = fill(small_disk)
        with shop.unchanged():
            for _ in range(6):  # More than once for each thread.
                assert_unavailable(start(), "storage_fault")
            assert session.get(f"{server.url}/tasks").status_code == 200
            assert shop.run("backup", tmp_path / "elsewhere.zip").returncode == 0
        filler.unlink()
        assert start().status_code == 200
    assert {shop.reread(task).status for task in drafts} == {"PENDING"}
    assert shop.command("check").exit_code == 0


@pytest.mark.sqlite_only
@pytest.mark.parametrize("profile", ["standalone", "edge"])
def test_on_a_full_disk_reading_goes_on_and_health_says_that_writes_fail(shop, small_disk, profile):
    shop.folder = small_disk / "data"
    shop.restart(profile=profile)
    [task] = shop.person("admin").authorized()
    shop.device().claim()
    with serving(shop.environment) as server:
        session = server.sign_in("admin")
        assert session.get(f"{server.url}/healthz").ok
        database.execute("UPDATE attempt SET deadline = 1")
        assert database.empty_log()
        filler = fill(small_disk)
        for path in ("/tasks", f"/tasks/{task.task_id}", "/orders", "/buy", "/overview"):
            assert session.get(server.url + path).status_code == 200
        health = session.get(f"{server.url}/healthz")
        assert (health.status_code, health.json()) == (503, {"status": "writes_fail"})
        assert shop.reread(task).status == "CLAIMED"

        filler.unlink()
        assert session.get(f"{server.url}/healthz").ok
        assert session.get(f"{server.url}/tasks").ok
        assert shop.reread(task).status == "PENDING"


def test_health_tries_a_write_and_does_not_take_a_busy_database_for_a_broken_one(
    shop, admin, monkeypatch
):
    monkeypatch.setattr(database, "_TRY_WRITING_EVERY", 0)
    with serving(shop.environment) as server, database.locked():
        assert requests.get(f"{server.url}/healthz", proxies={"http": ""}).ok
    read_only = "SET default_transaction_read_only" if db.shared else "PRAGMA query_only"
    database.execute(f"{read_only} = on")
    assert admin.get("/healthz").json == {"status": "writes_fail"}
    with shop.unchanged():
        assert admin.get("/healthz").json == {"status": "ok"}  # On a new connection.


def test_a_download_that_does_not_fit_is_refused_and_a_small_one_is_not(
    shop, admin, small_disk, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk))
    shop.drafts(3, note="x" * 1000)
    assert admin.get("/exports").status_code == 200
    monkeypatch.setattr(downloads, "IN_MEMORY", 2000)
    refused = admin.get("/exports")
    assert (refused.status_code, "no room" in refused.text) == (503, True)


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_on_a_full_disk_every_write_gives_503_and_changes_nothing(shop, small_disk, time_machine):
    shop.folder = small_disk / "data"
    shop.restart()
    Filler(shop, time_machine).fill()
    for send in writes.every(shop):
        assert database.empty_log()
        with closing(sqlite3.connect(shop.folder / "buygate.sqlite3")) as other:
            other.execute("SELECT * FROM installation")  # As a server's other threads would.
            filler = fill(small_disk)
            before = other.execute("PRAGMA data_version").fetchone()
            answer = send()
            assert answer.status_code == 503, answer.request.path
            assert other.execute("PRAGMA data_version").fetchone() == before, answer.request.path
        filler.unlink()
    assert shop.command("check").exit_code == 0


@pytest.mark.sqlite_only
def test_a_daily_backup_on_a_full_disk_is_reported_and_leaves_no_file(new_shop, small_disk):
    shop = new_shop(backup_folder=small_disk)
    filler = fill(small_disk)
    daily_backups.make_if_due()
    assert "too full" in shop.person("owner").get("/overview").text
    assert list(small_disk.iterdir()) == [filler]


@pytest.mark.sqlite_only
def test_a_backup_that_does_not_fit_leaves_no_file(shop, small_disk):
    filler = fill(small_disk)
    result = shop.command("backup", small_disk / "b.zip")
    assert result.exit_code == 1
    assert "full" in result.stderr
    assert list(small_disk.iterdir()) == [filler]


@pytest.mark.sqlite_only
def test_a_restore_that_does_not_fit_changes_nothing(shop, small_disk, tmp_path):
    shop.folder = small_disk / "data"
    shop.restart()
    shop.command("backup", tmp_path / "b.zip")
    shop.draft()
    before = shop.contents()
    installation.close()
    filler = fill(small_disk)
    result = shop.command("restore", tmp_path / "b.zip")
    assert result.exit_code == 1
    assert "No space left" in result.stderr
    filler.unlink()
    shop.restart()
    assert shop.contents() == before


def test_with_the_temporary_folder_full_an_upload_works_and_a_workbook_is_refused_in_words(
    shop, admin, small_disk
):
    shop.draft()
    rows = "".join(f"SO-{n},裙,{'x' * 900}\n" for n in range(1000))
    with serving(shop.environment | {"TMPDIR": str(small_disk)}) as server:
        session = server.sign_in("admin")
        assert session.get(f"{server.url}/exports?format=xlsx").ok
        filler = fill(small_disk)
        file = {"file": ("list.csv", f"reference,title,note\n{rows}")}
        assert "SO-1" in session.post(f"{server.url}/imports", {"key": key()}, files=file).text
        refused = session.get(f"{server.url}/exports?format=xlsx")
        assert (refused.status_code, "no room" in refused.text) == (503, True)
        assert session.get(f"{server.url}/exports?format=csv").ok
        assert "Traceback" not in server.output()
    assert list(small_disk.iterdir()) == [filler]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("room", [0, 40_000, 120_000, 400_000])
def test_erasing_on_a_full_disk_says_so_in_words_or_finishes(shop, small_disk, room):
    shop.folder = small_disk / "data"
    shop.restart()
    task = shop.draft(reference="SO-1", ship_to="王小明 13800138000 杭州")
    shop.person("admin").post(f"/tasks/{task.task_id}/cancel", {"version": 1})
    assert database.empty_log()
    filler = fill(small_disk)
    os.truncate(filler, filler.stat().st_size - room)
    done = shop.run("erase", "--reference", "SO-1")
    assert "Traceback" not in done.stderr
    assert ("Traces may remain" in done.stdout) if done.returncode == 0 else ("full" in done.stderr)
    assert (shop.reread(task).ship_to == "") == (done.returncode == 0)
