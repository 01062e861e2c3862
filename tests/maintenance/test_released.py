"""Every format that was released still opens, whole. formats/make.py says how to add one."""

import gzip
import json
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest
from peewee import IntegrityError

from models import database, migrations
from models.access import projects
from models.access.actors import command_line
from models.access.writing import write
from models.database import db
from models.maintenance import compacting
from models.sales import following
from models.tasks import tasks
from models.tasks.states import Status
from tests.maintenance.formats.make import FOLDER, MADE_AT
from tests.support.crawling import crawl
from tests.support.everything import DEVICE_TOKEN, IMPORTED, NOTE, OLD_NOTE, START_KEY
from tests.support.shop import Device, Shop, listed

DATABASES = sorted(FOLDER.glob("*.sqlite3.gz"))
BACKUPS = sorted(FOLDER.glob("*.zip"))
# Migrations are recorded, the key is the folder's, and the index is verified by `check`.
NOT_DATA = (migrations.HISTORY, "installation", "task_search")
# What a migration changes or drops on purpose, as table.column.
REWRITTEN = (
    "import_origin",
    "import_upload",
    "task_import.skips",
    "task.match_key",
    "project.minutes_to_pay",
    # These became alerts, statements and other totals: see test_released_0013.py.
    *("task.held", "task.warnings", "purchase_order.doubt", "purchase_order.other_total"),
    *("sale.doubt_id", "sale.is_alias", "sale.wordings", "sale.sku", "refund"),
    *("earning", "earning_total", "order_total"),
    "task_change.changes",
    "unpaid_total",
)


def each(paths):
    return pytest.mark.parametrize("kept", paths, ids=lambda path: path.name)


def unpack(kept, folder):
    """The data folder that the release left. Returns all its values, as rows by query."""
    name = kept.name.partition(".")[0]
    folder.mkdir(exist_ok=True)
    path = folder / "buygate.sqlite3"
    path.write_bytes(gzip.decompress((FOLDER / f"{name}.sqlite3.gz").read_bytes()))
    if (backup := FOLDER / f"{name}.zip").exists():
        with zipfile.ZipFile(backup) as archive:
            archive.extractall(folder, ["secret_key", "buygate.toml"])
    with closing(sqlite3.connect(path)) as raw:
        found = {}
        for (table,) in raw.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            names = [column[1] for column in raw.execute(f"PRAGMA table_info({table})")]
            names = [name for name in names if not {table, f"{table}.{name}"} & set(REWRITTEN)]
            if names and not table.startswith(NOT_DATA):
                query = f"SELECT {', '.join(names)} FROM {table}"
                found[query] = set(raw.execute(_without_holds(query)))
        return found


def _without_holds(query):
    """Why a draft is held is now said by its alert."""
    if not query.endswith(" FROM task"):
        return query
    why = r"CASE WHEN held AND status = 'DRAFT' THEN '' ELSE \1 END"
    return re.sub(r"\b(reason|reason_text)\b", why, query)


def assert_whole(before, but=()):
    for query, rows in before.items():
        if query.rpartition(" ")[2] not in but:
            assert rows - set(database.rows(query)) == set(), query


def assert_at_work(shop, statuses=Status):
    """It is sound, every page opens, and a purchase goes through."""
    checked = shop.command("check")
    assert checked.exit_code == 0, checked.output
    owner = shop.person("owner", "demo")
    for status in statuses:
        assert listed(owner.get("/tasks", {"status": status})), status
    assert len(crawl(owner, most_alike=2)) > 20
    [imported] = tasks.select("task WHERE import_id = 1")
    assert imported.task_id in listed(owner.get("/tasks", {"keyword": "毛毯"}))
    owner.authorized()
    device = shop.device("new")
    assert device.ordered(device.fenced()).json["status"] == "ORDERED"
    assert shop.command("check").exit_code == 0


def assert_nothing_is_forgotten(shop):
    """Devices, replay keys and imported rows of before the upgrade are all still known."""
    attempt = database.value("SELECT attempt_id FROM attempt WHERE outcome IS NULL ORDER BY id")
    device = Device(shop, DEVICE_TOKEN)
    assert device.ordered({"attempt_id": attempt}, "260804-9").json["status"] == "ORDERED"
    owner, paid = shop.person("owner", "demo"), tasks.get(1, "T100003")
    with shop.unchanged():
        again = owner.start([paid._replace(version=2)], START_KEY)
    assert again.headers["Idempotent-Replayed"] == "true"
    count = database.value("SELECT count(*) FROM task")
    shop.command("import", "-", "--as", "demo", input=IMPORTED)
    unreferenced = shop.command(
        "import", "-", "--as", "demo", input="商品名称,数量\n纸箱,5\n纸箱,5\n"
    )
    assert unreferenced.exit_code == 0, unreferenced.output
    assert database.value("SELECT count(*) FROM task") == count


@pytest.fixture
def set_clock(time_machine):
    def to_the_last_event(before):
        [events] = [rows for query, rows in before.items() if query.endswith(" audit_event")]
        time_machine.now = max(MADE_AT, *(event[2] for event in events))

    return to_the_last_event


@pytest.fixture
def before(kept, tmp_path, set_clock):
    set_clock(values := unpack(kept, tmp_path / "data"))
    return values


@pytest.fixture
def empty_postgres(shop, postgres_url):
    database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres_url


@each(BACKUPS)
def test_the_kept_data_has_a_value_in_every_column(before):
    unused = [
        f"{query.rpartition(' ')[2]}.{name}"
        for query, rows in before.items()
        for at, name in enumerate(re.findall(r"(\w+)(?:,| FROM)", query))
        if not any(row[at] for row in rows)
    ]
    # Only a database that began in the first format can hold one order twice.
    assert set(unused) - {"purchase_order.merged_into_id"} == set()


@pytest.mark.sqlite_only
@each(DATABASES)
def test_a_released_database_opens(kept, before, tmp_path, compiled_templates):
    shop = Shop(tmp_path / "data", {}, compiled_templates)
    assert_whole(before)
    if "-full" in kept.name:
        assert_nothing_is_forgotten(shop)
    assert_at_work(shop, set(Status) - {Status.SUBMITTING})


@pytest.mark.sqlite_only
@each(DATABASES)
def test_working_every_sale_out_again_changes_no_task_and_asks_nothing(kept, before, tmp_path):
    def standing():
        found = tasks.select("task ORDER BY id")
        asked = database.rows("SELECT id, code FROM alert WHERE state = 'OPEN' ORDER BY id")
        earned = database.rows("SELECT * FROM earning ORDER BY sale_id")
        return [(task.status, task.draft, task.blocked) for task in found], asked, earned

    Shop(tmp_path / "data", {}, None)
    migrated = standing()
    for project in projects.every():
        with write(command_line(project.slug), None) as tx:
            following.follow_tasks(tx, tasks.select("task WHERE project_id = ?", project.id))
    assert standing() == migrated


@pytest.mark.sqlite_only
@each(BACKUPS)
def test_a_released_backup_is_restored(shop, kept, before):
    assert shop.command("restore", kept).exit_code == 0
    shop.restart()
    # A restore ends every credential, and stops whatever could still be bought.
    stopped = ("project", "credential", "task", "status_count", "task_authorization", "attempt")
    assert_whole(before, but=stopped)
    [query] = [query for query in before if query.endswith(" FROM task")]
    at_rest = {row for row in before[query] if row[3] in ("ORDERED", "PAID", "FAILED", "CANCELED")}
    assert_whole({query: at_rest})
    assert database.value("SELECT count(*) FROM task") == len(before[query])
    assert_at_work(shop, set(Status) - {Status.PENDING, Status.CLAIMED, Status.SUBMITTING})


@pytest.mark.postgres_only
@each(BACKUPS)
def test_a_released_postgres_database_opens(
    empty_postgres, kept, before, tmp_path, compiled_templates
):
    db.connection().execute(gzip.decompress(kept.with_suffix(".sql.gz").read_bytes()))
    shop = Shop(tmp_path / "data", {"database_url": empty_postgres}, compiled_templates)
    assert_whole(before)
    assert not any(OLD_NOTE in text for (text,) in database.rows("SELECT changes FROM task_change"))
    assert_nothing_is_forgotten(shop)
    assert_at_work(shop, set(Status) - {Status.SUBMITTING})


@pytest.mark.postgres_only
@each(DATABASES)
def test_a_released_database_moves_to_postgres(
    empty_postgres, kept, before, tmp_path, compiled_templates
):
    shop = Shop(tmp_path / "data", {}, compiled_templates)
    assert shop.command("move-to-postgres", empty_postgres).exit_code == 0
    shop.restart(database_url=empty_postgres)
    assert_whole(before)
    assert_at_work(shop)


@pytest.mark.postgres_only
@each(BACKUPS)
def test_a_released_backup_moves_to_postgres(empty_postgres, kept, before, tmp_path):
    shop = Shop(tmp_path / "restored", {}, None)
    assert shop.command("restore", kept).exit_code == 0
    assert shop.command("move-to-postgres", empty_postgres).exit_code == 0
    shop.restart(database_url=empty_postgres)
    assert shop.command("check").exit_code == 0
    [query] = [query for query in before if query.endswith(" FROM purchase_order")]
    assert_whole({query: before[query]})


@pytest.mark.sqlite_only
@each(BACKUPS[:1])
def test_history_loses_notes_and_moves_buyers_words(kept, before, tmp_path):
    sql = "SELECT changes FROM task_change ORDER BY id"
    with closing(sqlite3.connect(tmp_path / "data/buygate.sqlite3")) as raw:
        released = [json.loads(changes) for (changes,) in raw.execute(sql)]
    assert [OLD_NOTE, NOTE] in [changes.get("note") for changes in released]
    Shop(tmp_path / "data", {}, None)
    expected = [changes | ({"note": []} if "note" in changes else {}) for changes in released]
    now = [json.loads(changes) for (changes,) in database.rows(sql)][: len(expected)]
    said, left = ([c.pop("reason_text", ["", ""])[1] for c in each] for each in (expected, now))
    assert now == expected
    moved = [words for (words,) in database.rows("SELECT words FROM task_remark")]
    assert "涨价了" in set(moved) - set(left)
    assert sorted(filter(None, said)) == sorted(filter(None, left + moved))
    compacting.compact_if_due()
    on_disk = subprocess.check_output(["cat", *tmp_path.glob("data/buygate.sqlite3*")])
    assert (NOTE.encode() in on_disk, OLD_NOTE.encode() in on_disk) == (True, False)
    with pytest.raises(IntegrityError):
        database.execute("UPDATE task_change SET changes = '{}'")
