"""After erasing, the database is written anew, so that no trace stays in its free space."""

import random
import re
import sqlite3
from contextlib import closing

import pytest

from models import database
from models.access.actors import command_line
from models.access.writing import write
from models.database import db
from models.engines import postgres
from models.maintenance import compacting, erasing
from models.sales import following, stored
from models.sales.drafts import typed as typed_sale
from models.tasks import store
from models.tasks.fields import Draft
from tests.maintenance.erased import canceled, do_chores, stored_bytes, tomorrow, traces


def test_no_copy_stays_where_a_row_once_was(shop, monkeypatch):
    if not db.shared:  # They are rare otherwise, but the first release ran like this.
        database.execute("PRAGMA secure_delete = off")
    monkeypatch.setattr(erasing, "_AT_ONCE", 300)
    drafts = [Draft(title="毛毯", ship_to=f"秘密{n:05} {'路' * 20}") for n in range(2000)]
    with write(command_line(), None) as tx:
        sales = [typed_sale(n, draft, tx.now) for n, draft in enumerate(drafts, stored.next_id())]
        made = following.apply(tx, following.plan(tx.project_id, sales))
        random.Random(1).shuffle(made)
        store.move(tx, "task.canceled", made[:1000], reason_text="长" * 30)
    assert shop.command("erase", "--before", tomorrow()).exit_code == 0
    left = set(re.findall("秘密[0-9]{5}".encode(), stored_bytes(shop)))
    assert left <= {task.ship_to.split()[0].encode() for task in made[1000:]}
    assert len(left) > 900


def test_a_large_database_is_rewritten_only_at_a_quiet_moment(new_shop, time_machine, monkeypatch):
    monkeypatch.setattr(compacting, "SMALL", 0)
    shop = new_shop()
    owner = shop.person("owner")
    canceled(shop, reference="SO-1")
    owner.authorized()
    owner.post("/buy")
    assert "Traces may remain" in owner.post("/erase", {"reference": "SO-1"}, follow=True).text
    time_machine.advance(20 * 60)
    do_chores()
    assert compacting.is_pending()  # A buyer still has a task in hand.
    time_machine.advance(11 * 60)
    do_chores()
    assert "Traces may remain" not in owner.get("/erase").text
    assert traces(shop, "王小明") == []


@pytest.mark.sqlite_only
def test_a_reader_in_the_way_only_puts_the_rewrite_off(shop):
    canceled(shop, reference="SO-1")
    with closing(sqlite3.connect(shop.folder / "buygate.sqlite3")) as reader:
        reader.executescript("BEGIN; SELECT * FROM task")
        assert "Traces may remain" in shop.command("erase", "--reference", "SO-1").stdout
    do_chores()
    assert traces(shop, "王小明") == []


@pytest.mark.postgres_only
def test_the_rewrite_waits_for_a_reader_that_still_sees_what_was_erased(
    shop, postgres_url, monkeypatch
):
    import psycopg

    canceled(shop, reference="SO-1")
    with closing(psycopg.connect(postgres_url)) as reader, monkeypatch.context() as patched:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1 FROM project")
        patched.setattr(database, "LOCK_WAIT_MS", 200)
        assert shop.command("erase", "--reference", "SO-1").exit_code == 0
        assert compacting.is_pending()
    compacting.compact_if_due()
    assert (compacting.is_pending(), traces(shop, "王小明")) == (False, [])


@pytest.mark.postgres_only
@pytest.mark.parametrize("noticed", [True, False], ids=["beforehand", "only afterwards"])
def test_a_newer_reader_with_an_older_view_keeps_erased_text_from_being_called_gone(
    shop, postgres_url, request, monkeypatch, noticed
):
    """A reader's view reaches back to the oldest write that any database had open when it began."""
    import psycopg

    canceled(shop, reference="SO-1")
    elsewhere = psycopg.connect(request.config.getoption("--postgres"))
    reader, compact = psycopg.connect(postgres_url), database.compact

    def compact_beside_a_reader():
        reader.execute("SELECT 1 FROM project")
        elsewhere.commit()
        return compact()

    with closing(elsewhere), closing(reader), monkeypatch.context() as patched:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        elsewhere.execute("SELECT pg_current_xact_id()")
        patched.setattr(database, "LOCK_WAIT_MS", 200)
        patched.setattr(database, "compact", compact_beside_a_reader)
        if not noticed:
            patched.setattr(postgres, "_READERS", "SELECT NULL::xid")
        assert "Traces may remain" in shop.command("erase", "--reference", "SO-1").stdout
        assert "王小明".encode() in stored_bytes(shop)
    assert traces(shop, "王小明") == []


@pytest.mark.postgres_only
def test_the_planners_statistics_quote_no_customer(shop):
    for _ in range(3):
        canceled(shop)
    database.execute("ANALYZE")
    samples = repr(database.rows("SELECT pg_stats::text FROM pg_stats WHERE schemaname = 'public'"))
    assert "CANCELED" in samples
    assert not re.search("王小明|13800138000|13700137000", samples)
