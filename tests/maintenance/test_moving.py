import pytest

from models import database, installation, migrations
from models.database import db
from models.maintenance import moving
from tests.console.scripts import PROFILE, Script, command
from tests.support import busy
from tests.support.everything import Filler
from tests.support.server import serving
from tests.support.shop import Shop, listed

pytestmark = pytest.mark.postgres_only


@pytest.fixture
def source(shop, tmp_path, compiled_templates):
    """A shop on SQLite. The PostgreSQL database is empty."""
    empty_postgres(shop)
    source = Shop(tmp_path / "source", {}, compiled_templates)
    busy.fill(source)
    return source


def empty_postgres(shop):
    database.use(installation.engine_of(installation.read_folder(shop.folder, shop.environment)))
    database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")


def data(shop):
    tables = shop.contents().items()
    return {
        name: set(rows)
        for name, rows in tables
        if name != migrations.HISTORY and not name.startswith("task_search")
    }


def test_everything_moves_and_work_carries_on(source, postgres_url):
    owner, device = source.person("owner", "demo"), source.device()
    source.draft(title='tab\\t "quoted" \\N 100%', note="two\nlines")
    cells = "title,quantity\n毛毯,1\n"
    preview = owner.post("/imports", {"cells": cells}).location
    source.restart(profile=PROFILE)
    script = Script(source, "demo")
    script.ended(script.started(command()))
    source.restart(profile="standalone")
    before, dresses = data(source), listed(owner.get("/tasks", {"keyword": "裙"}))

    assert source.command("move-to-postgres", postgres_url).exit_code == 0
    source.restart(database_url=postgres_url)
    assert data(source) == before
    assert listed(owner.get("/tasks", {"keyword": "裙"})) == dresses != []
    assert "毛毯" in owner.get(preview).text
    owner.authorized()
    assert device.ordered(device.fenced()).json["status"] == "ORDERED"
    assert source.command("check").exit_code == 0


def test_every_table_of_a_full_shop_moves_and_takes_new_rows(
    shop, postgres_url, tmp_path, compiled_templates, time_machine
):
    empty_postgres(shop)
    source = Shop(tmp_path / "source", {"profile": PROFILE}, compiled_templates)
    Filler(source, time_machine).fill()
    source.restart(profile="standalone")
    before = data(source)
    # Only an earlier release wrote that one, and test_released.py moves it.
    assert [table for table, rows in before.items() if not rows] == ["canceled_line"]

    assert source.command("move-to-postgres", postgres_url).exit_code == 0
    source.restart(database_url=postgres_url)
    assert data(source) == before
    assert source.command("check").exit_code == 0
    for table in db.get_tables():
        if "id" in [column.name for column in db.get_columns(table)]:
            following = f"nextval(pg_get_serial_sequence('{table}', 'id'))"
            assert database.value(f"SELECT {following} > max(id) FROM {table}") is not False, table


def test_the_source_never_serves_or_moves_again(source, shop, postgres_url, tmp_path):
    source.command("move-to-postgres", postgres_url)
    empty_postgres(shop)
    for arguments in (
        ["serve", "--port", "0"],
        ["backup", tmp_path / "b.zip"],
        ["restore", "--in-place"],
        ["move-to-postgres", postgres_url],
    ):
        result = source.command(*arguments)
        assert result.exit_code == 1
        assert "never serves again" in result.stderr


def refused(source, url):
    before = source.contents()
    result = source.command("move-to-postgres", url)
    assert result.exit_code == 1
    source.restart()
    assert source.contents() == before
    return result.stderr


def test_a_running_server_is_not_moved(source, postgres_url):
    with serving(source.environment):
        assert "Stop it first" in refused(source, postgres_url)


def test_a_database_with_tables_is_refused(source, shop, postgres_url):
    shop.restart()
    before = shop.contents()
    source.restart()
    assert "has tables" in refused(source, postgres_url)
    shop.restart()
    assert shop.contents() == before


def test_a_missing_database_is_reported_plainly(source, postgres_url):
    assert "does not exist" in refused(source, f"{postgres_url}_missing")


def test_a_copy_that_fails_leaves_postgres_empty(source, postgres_url):
    database.execute("UPDATE task SET price_seen = 'not a number' WHERE id = 9")
    assert "The move stopped" in refused(source, postgres_url)
    database.execute("UPDATE task SET price_seen = NULL WHERE id = 9")
    assert source.command("move-to-postgres", postgres_url).exit_code == 0


def test_cut_short_before_the_source_is_marked_only_the_source_serves(
    source, postgres_url, monkeypatch
):
    copy = moving._copy
    monkeypatch.setattr(moving, "_copy", lambda *engines: copy(*engines) / 0)
    with pytest.raises(ZeroDivisionError):
        source.command("move-to-postgres", postgres_url)
    assert source.command("check").exit_code == 0
    source.settings["database_url"] = postgres_url
    assert "cut short" in source.command("check").stderr


def test_cut_short_after_the_source_is_marked_it_is_finished_by_running_again(
    source, postgres_url, monkeypatch
):
    before = data(source)
    with monkeypatch.context() as patch:
        patch.setattr(moving, "_release", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            source.command("move-to-postgres", postgres_url)
    assert "never serves again" in source.command("check").stderr
    source.settings["database_url"] = postgres_url
    assert "cut short" in source.command("check").stderr

    assert source.command("move-to-postgres", postgres_url).exit_code == 0
    source.restart()
    assert data(source) == before
