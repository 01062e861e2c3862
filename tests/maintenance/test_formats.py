"""Every format that was released still opens. formats/make.py says how to add one."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from models import database, migrations
from models.tasks import tasks
from models.tasks.states import Status
from tests.maintenance.formats.make import FOLDER, MADE_AT
from tests.support.shop import Shop, listed

pytestmark = pytest.mark.sqlite_only

FORMATS = sorted(FOLDER.glob("*.sqlite3.gz"))
# Migrations are recorded, the key is the folder's, and the index is verified by `check`.
NOT_DATA = (migrations.HISTORY, "installation", "task_search")


def every_value(path):
    """For each table, a query for the columns that it has now, and the rows that this gives."""
    with closing(sqlite3.connect(path)) as raw:
        found = {}
        for (table,) in raw.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            if not table.startswith(NOT_DATA):
                rows = raw.execute(f"SELECT * FROM {table}")
                columns = ", ".join(column[0] for column in rows.description)
                found[f"SELECT {columns} FROM {table}"] = set(rows)
        return found


def test_a_format_is_kept():
    assert FORMATS


@pytest.mark.parametrize("kept", FORMATS, ids=lambda path: path.name)
def test_a_released_format_opens_with_its_data_whole(
    kept, tmp_path, time_machine, compiled_templates
):
    time_machine.now = MADE_AT
    (path := tmp_path / "buygate.sqlite3").write_bytes(gzip.decompress(kept.read_bytes()))
    before = every_value(path)

    shop = Shop(tmp_path, {}, compiled_templates)
    for query, rows in before.items():
        assert rows <= set(database.rows(query)), query
    assert shop.command("check").exit_code == 0

    owner = shop.person("owner", "demo")
    for status in Status:
        [task_id, *_] = listed(owner.get("/tasks", {"status": status}))
        assert owner.get(f"/tasks/{task_id}").status_code == 200
    [imported] = tasks.select("task WHERE import_id IS NOT NULL")
    assert imported.task_id in listed(owner.get("/tasks", {"keyword": "毛毯"}))
    assert owner.start([imported]).status_code == 200
    device = shop.device("new")
    assert device.ordered(device.fenced()).json["status"] == "ORDERED"
