import sqlite3
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from models import database, installation
from tests.support.server import serving
from tests.support.shop import COMPLETE, key


@pytest.mark.sqlite_only
def test_a_backup_is_one_private_file_with_the_database_settings_and_key(busy_shop, tmp_path):
    with busy_shop.unchanged():
        result = busy_shop.command("backup", tmp_path / "it's 备份.zip")
    assert result.exit_code == 0
    assert f"Tasks: {database.value('SELECT count(*) FROM task')}. Accounts: 1." in result.stdout
    [file] = tmp_path.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with zipfile.ZipFile(file) as archive:
        assert archive.namelist() == ["buygate.sqlite3", "buygate.toml", "secret_key"]
        for name in ("buygate.toml", "secret_key"):
            assert archive.read(name) == (busy_shop.folder / name).read_bytes()


@pytest.mark.sqlite_only
def test_a_backup_taken_while_the_server_writes_is_whole(shop, clerk, new_shop, tmp_path):
    made, enough = [], Event()
    with serving(shop.environment) as server, ThreadPoolExecutor(1) as pool:
        session = server.sign_in("clerk")

        def create():
            form = {**COMPLETE, "create_key": key()}
            response = session.post(f"{server.url}/tasks", form, allow_redirects=False)
            assert response.status_code == 302
            made.append(response)

        def keep_creating():
            while not enough.is_set():
                create()

        create()
        writer = pool.submit(keep_creating)
        before = len(made)
        result = shop.run("backup", tmp_path / "live.zip")
        enough.set()
        writer.result()
    assert result.returncode == 0, result.stderr

    elsewhere = new_shop()
    assert elsewhere.command("restore", tmp_path / "live.zip").exit_code == 0
    assert elsewhere.command("check").exit_code == 0
    assert before <= database.value("SELECT count(*) FROM task") <= len(made)


@pytest.mark.sqlite_only
def test_a_backup_does_not_wait_for_a_writer(shop, tmp_path):
    with closing(sqlite3.connect(shop.folder / "buygate.sqlite3")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert shop.command("backup", tmp_path / "b.zip").exit_code == 0


@pytest.mark.sqlite_only
def test_a_backup_overwrites_nothing(shop):
    target = shop.folder / "secret_key"
    before = target.read_bytes()
    result = shop.command("backup", target)
    assert (result.exit_code, target.read_bytes()) == (1, before)
    assert "never overwritten" in result.stderr


@pytest.mark.sqlite_only
def test_a_backup_into_a_missing_folder_says_so(shop, tmp_path):
    result = shop.command("backup", tmp_path / "missing" / "b.zip")
    assert result.exit_code == 1
    assert "could not be made: No such file or directory" in result.stderr


@pytest.mark.sqlite_only
def test_a_database_that_restore_would_refuse_gives_no_backup(busy_shop, tmp_path):
    database.execute("PRAGMA foreign_keys = off")
    database.execute("DELETE FROM batch")
    result = busy_shop.command("backup", tmp_path / "b.zip")
    assert result.exit_code == 1
    assert "refers to a missing batch" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.sqlite_only
def test_a_backup_that_is_only_unzipped_does_not_serve(busy_shop, tmp_path):
    busy_shop.command("backup", tmp_path / "b.zip")
    installation.close()
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        archive.extractall(busy_shop.folder)
    for command in (["serve", "--port", "0"], ["restore", "--in-place"]):
        result = busy_shop.command(*command)
        assert result.exit_code == 1
        assert "buygate restore FILE" in result.stderr


@pytest.mark.postgres_only
@pytest.mark.parametrize("command", ["backup", "restore"])
def test_on_postgres_both_commands_point_to_pg_dump(shop, tmp_path, command):
    if command == "restore":
        (tmp_path / "b.zip").touch()
    with shop.unchanged():
        result = shop.command(command, tmp_path / "b.zip")
    assert result.exit_code == 1
    assert "pg_dump" in result.stderr
