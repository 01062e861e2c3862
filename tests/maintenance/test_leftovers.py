"""A killed command leaves no hidden copy of customers' data beyond the next command."""

import signal
import subprocess
import sys

import pytest

from models import installation, scratch
from tests.maintenance.test_released import FOLDER, unpack
from tests.support.shop import ROOT, Shop

PHONE = "13800138000"
KILLED_AT = """
import os, sys, app, blueprints.serving.chores, {module}
blueprints.serving.chores.FIRST_AFTER_SECONDS = 0
{module}.{name} = lambda *_, **__: os.kill(os.getpid(), {signal})
app.main()
"""


def run_until(step, shop, *arguments, stop=signal.SIGTERM):
    """Run a command, and end it when it comes to this function."""
    module, _, name = step.rpartition(".")
    script = KILLED_AT.format(module=module, name=name, signal=int(stop))
    command = [sys.executable, "-c", script, *map(str, arguments)]
    assert subprocess.run(command, cwd=ROOT, env=shop.environment).returncode == -stop


def hidden_in(folder):
    return sorted(path.name for path in folder.glob(".*"))


@pytest.mark.sqlite_only
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_of_a_backup(shop, tmp_path, stop):
    shop.draft(ship_to=f"王小明 {PHONE} 杭州")
    run_until("models.archive._drop_uploads", shop, "backup", tmp_path / "b.zip", stop=stop)
    [copy] = tmp_path.glob(".*/buygate.sqlite3")
    assert PHONE.encode() in copy.read_bytes()
    assert shop.command("user", "list").exit_code == 0
    assert (list(tmp_path.iterdir()), hidden_in(shop.folder)) == ([], [])


@pytest.mark.sqlite_only
def test_of_a_servers_daily_backup(shop):
    run_until("models.archive.is_whole", shop, "serve", "--port", 0, stop=signal.SIGKILL)
    assert hidden_in(shop.folder / "backups")
    assert shop.command("user", "list").exit_code == 0
    assert (list((shop.folder / "backups").iterdir()), hidden_in(shop.folder)) == ([], [])


@pytest.mark.sqlite_only
def test_of_an_upgrade(shop, tmp_path):
    shop.folder = tmp_path / "data"
    unpack(FOLDER / "0013_indexing-full", shop.folder)
    run_until("models.archive._drop_uploads", shop, "user", "list")
    assert list(shop.folder.glob(".*/buygate.sqlite3"))
    Shop(shop.folder, {}, None)
    assert hidden_in(shop.folder) == []


@pytest.mark.sqlite_only
def test_of_a_restore(shop, tmp_path):
    shop.command("backup", tmp_path / "b.zip")
    installation.close()
    run_until("models.maintenance.recovery.recover", shop, "restore", tmp_path / "b.zip")
    assert list(shop.folder.glob(".*/buygate.sqlite3"))
    assert shop.command("user", "list").exit_code == 0
    assert hidden_in(shop.folder) == []


def test_of_an_export_on_a_drive_that_is_unplugged_for_a_while(shop, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    run_until("models.files.move", shop, "export", drive / "tasks.csv")
    unplugged = drive.rename(tmp_path / "away")
    scratch.sweep()
    assert hidden_in(unplugged.rename(drive))
    scratch.sweep()
    assert (hidden_in(drive), hidden_in(shop.folder)) == ([], [])


def test_a_folder_in_use_is_left_alone(shop, tmp_path):
    with scratch.whole_or_absent(tmp_path / "file") as draft:
        draft.write_text("whole")
        assert shop.run("user", "list").returncode == 0
        scratch.sweep()
    assert (tmp_path / "file").read_text() == "whole"
    assert (hidden_in(tmp_path), hidden_in(shop.folder)) == ([], [])
