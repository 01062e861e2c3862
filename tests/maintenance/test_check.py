import sqlite3
from contextlib import closing

import pytest

from models import clock, database, installation
from models.database import db
from models.maintenance import checking, invariants, search_index
from models.tasks import search, tasks
from tests.support.shop import listed, race


def first(status):
    return f"(SELECT min(id) FROM task WHERE status = '{status}')"


def found():
    return [fault.code for fault in checking.faults()]


def test_a_shop_with_tasks_in_every_state_has_no_fault(busy_shop):
    with busy_shop.unchanged():
        result = busy_shop.command("check", "--repair")
    assert result.exit_code == 0
    assert result.stdout.startswith("No faults")


def test_the_full_shop_has_no_fault_and_leaves_no_table_untried(full_shop):
    assert found() == []
    empty = {table for table, rows in full_shop.contents().items() if not rows}
    empty.remove("canceled_line")  # Only an earlier release wrote it.
    assert {table for table in empty if not (db.shared and table.startswith("command_"))} == set()


def test_an_unexpected_order_is_no_fault(shop, admin, device):
    admin.authorized()
    abandoned = device.claim().json
    device.report(abandoned, "failed", reason="sold out")
    admin.start(tasks.select("task"))
    device.fenced()
    assert device.ordered(abandoned).json["status"] == "NEEDS_REVIEW"
    assert found() == []


BREAKAGES = [
    ("status_counts_wrong", "UPDATE status_count SET tasks = tasks + 1 WHERE status = 'PAID'"),
    ("status_counts_wrong", "DELETE FROM status_count WHERE status = 'PAID'"),
    ("order_totals_wrong", "UPDATE order_total SET unpaid_price = unpaid_price - 1"),
    ("order_totals_wrong", "DELETE FROM order_total"),
    ("history_incomplete", "UPDATE task SET version = version + 1 WHERE id = 3"),
    ("earnings_wrong", "DELETE FROM earning WHERE sale_id = 3"),
    ("earning_totals_wrong", "UPDATE earning_total SET cost = cost + 1"),
    ("history_incomplete", "UPDATE task SET version = version - 1 WHERE id = 3"),
    ("history_disagrees", f"UPDATE task SET status = 'DRAFT' WHERE id = {first('CANCELED')}"),
    ("history_disagrees", "UPDATE task SET status = 'CANCELED' WHERE version = 1"),
    ("batch_partial", f"DELETE FROM task_authorization WHERE task_row = {first('PENDING')}"),
    ("batch_partial", "UPDATE batch SET total_price_cap = 1"),
    (
        "import_partial",
        "INSERT INTO task_import VALUES (9, 1, '', 0, '', 1, 0, 0, 0, '[]', '', '')",
    ),
    ("authorization_disagrees", f"UPDATE task SET status = 'DRAFT' WHERE id = {first('PENDING')}"),
    (
        "authorization_disagrees",
        "UPDATE task_authorization SET status = 'CONSUMED' WHERE status = 'FENCED'",
    ),
    ("authorized_values_differ", f"UPDATE task SET quantity = 99 WHERE id = {first('PENDING')}"),
    ("permission_disagrees", "UPDATE attempt SET fenced_at = NULL, checkout_total = NULL"),
    ("permission_disagrees", "UPDATE attempt SET checkout_total = checkout_total * 2"),
    ("attempt_disagrees", f"DELETE FROM attempt WHERE task_row = {first('CLAIMED')}"),
    ("attempt_disagrees", f"UPDATE attempt SET outcome = NULL WHERE task_row = {first('PAID')}"),
    ("orders_disagree", f"DELETE FROM purchase_order WHERE task_row = {first('ORDERED')}"),
    ("orders_disagree", f"DELETE FROM purchase_order WHERE task_row = {first('PAID')}"),
    ("orders_disagree", "UPDATE purchase_order SET status = 'UNPAID' WHERE status = 'LAPSED'"),
    ("orders_disagree", f"UPDATE task SET status = 'DRAFT' WHERE id = {first('FAILED')}"),
    ("order_number_missing", "UPDATE purchase_order SET order_number = 'other'"),
    ("refunds_disagree", "UPDATE purchase_order SET refunded = 1 WHERE status = 'UNPAID'"),
    ("parcels_disagree", "UPDATE purchase_order SET shipping = 'TRACKED' WHERE status = 'UNPAID'"),
    ("parcels_disagree", "UPDATE purchase_order SET to_ship = TRUE WHERE status = 'UNPAID'"),
    ("id_not_reserved", "DELETE FROM reserved_task_id WHERE task_id = 'T000003'"),
    ("task_missing", "INSERT INTO reserved_task_id VALUES (1, 'gone', 'purchase')"),
    ("task_missing", "INSERT INTO reserved_task_id VALUES (1, 'gone', 'command')"),
    ("id_not_reserved", "INSERT INTO command_task VALUES (9, 1, 'T000003', 1, 0)"),
    ("revisions_incomplete", "INSERT INTO command_task VALUES (9, 1, 'bare', 1, 0)"),
    ("created_out_of_order", "UPDATE task SET created_at = 5 WHERE id = 3"),
    ("search_text_stale", "UPDATE task SET title = 'other' WHERE id = 3"),
    ("sale_disagrees", "DELETE FROM sale_key WHERE sale_id = 3"),
    *[
        ("times_in_future", f"UPDATE {table} SET {column} = {column} * 2")
        for table, column in [
            ("task", "created_at"),
            ("batch", "created_at"),
            ("attempt", "fenced_at"),
            ("purchase_order", "paid_at"),
            ("account", "created_at"),
            ("credential", "last_used_at"),
        ]
    ],
]


BREAKAGES_OF_TRADE = [
    ("sale_disagrees", "DELETE FROM sale_key WHERE sale_id = 3"),
    ("product_disagrees", "UPDATE task SET product_id = 2 WHERE product_id = 1"),
    ("product_disagrees", "UPDATE variant SET project_id = 2"),
    ("source_missing", "DELETE FROM source WHERE NOT spare"),
    ("readiness_disagrees", "DELETE FROM trouble"),
    ("readiness_disagrees", "UPDATE task SET blocked = FALSE WHERE reference = 'SO-RESTORED'"),
    ("readiness_disagrees", "UPDATE sale SET ship_to = '别处' WHERE reference = 'SO-PENDING'"),
    ("tasks_outdated", "UPDATE task SET size = 'XL' WHERE status = 'DRAFT'"),
    ("tasks_outdated", "UPDATE source SET unit_price_cap = unit_price_cap + 1"),
    ("tasks_outdated", """UPDATE sale SET corrected = '{"status":"cancel"}'"""),
    ("readiness_disagrees", "UPDATE task SET blocked = TRUE WHERE status = 'PAID'"),
    ("authorized_values_differ", "UPDATE task SET marketplace = 'taobao' WHERE status = 'PENDING'"),
    ("parcels_disagree", "DELETE FROM parcel"),
    ("shipments_disagree", "UPDATE parcel SET file_id = 1, to_file = FALSE"),
    ("earnings_wrong", "UPDATE sale SET amount = amount + 1 WHERE amount > 0"),
    ("earning_totals_wrong", "DELETE FROM earning_total WHERE by_product"),
    ("search_index_wrong", "DELETE FROM task_contact"),
    ("times_in_future", "UPDATE trouble SET at = at * 2"),
    *[
        ("times_in_future", f"UPDATE {table} SET created_at = created_at * 2")
        for table in ("sale", "parcel", "alert", "shipments_file", "unknown_order")
    ],
]


@pytest.mark.parametrize(
    ("filled", "breakages"), [("busy_shop", BREAKAGES), ("full_shop", BREAKAGES_OF_TRADE)]
)
def test_each_broken_invariant_is_found(filled, breakages, request, subtests, monkeypatch):
    request.getfixturevalue(filled)
    # Each breakage is rolled back, so the check reads inside that transaction.
    monkeypatch.setattr(type(db.obj), "snapshot", lambda engine: engine.atomic())
    for code, statement in breakages:
        with subtests.test(statement), db.atomic() as transaction:
            assert database.execute(statement)
            assert code in found()
            transaction.rollback()


def test_each_invariant_has_a_breakage(shop):
    assert invariants.queries().keys() <= {code for code, _ in BREAKAGES + BREAKAGES_OF_TRADE}


def test_a_repair_works_a_draft_out_again(shop):
    shop.command("project", "add", "second")
    task = shop.draft("second")
    database.execute("UPDATE task SET total_price_cap = 1")
    assert "work out to: second/T000001." in shop.command("check").stderr
    assert shop.command("check", "--repair").exit_code == 0
    assert shop.reread(task).draft == task.draft


def test_a_fault_fails_the_command_and_names_the_tasks(shop):
    shop.command("project", "add", "second")
    shop.draft("second")
    shop.drafts(7)
    database.execute("UPDATE task SET version = 2")
    with shop.unchanged():
        result = shop.command("check", "--repair")
    assert result.exit_code == 1
    assert "second/T000001, T000001, T000002, T000003, T000004 and 3 more." in result.stderr


def forget(one, _other):
    db.grams.remove([(one.id, search.grams(one.search_text))])


def add_a_stray(_one, _other):
    db.grams.add([(99, "裙")])


def swap(one, other):
    db.grams.remove([(task.id, search.grams(task.search_text)) for task in (one, other)])
    db.grams.add([(a.id, search.grams(b.search_text)) for a, b in ((one, other), (other, one))])


def retitle(one, _other):
    database.execute("UPDATE task SET search_text = 'stale' WHERE id = ?", one.id)


@pytest.mark.parametrize("spoil", [forget, add_a_stray, swap, retitle])
def test_a_wrong_search_index_is_found_and_rebuilt(shop, clerk, spoil):
    dress, cup = shop.draft(), shop.draft(title='Ｃup "500ml" ß-2 🙂')
    assert found() == []
    spoil(dress, cup)
    assert "search_index_wrong" in found()
    assert "--repair" in shop.command("check").stderr

    assert shop.command("check", "--repair").exit_code == 0
    assert listed(clerk.get("/tasks", {"keyword": "连衣"})) == [dress.task_id]


def test_wrong_counts_are_worked_out_again(busy_shop):
    before = busy_shop.contents()
    database.execute("UPDATE status_count SET tasks = 7")
    database.execute("DELETE FROM order_total")
    result = busy_shop.command("check", "--repair")
    assert result.exit_code == 0
    for table in ("status_count", "order_total"):
        assert busy_shop.contents()[table] == before[table]
    assert busy_shop.audit()[-1] == ("database.repaired", "", "cli")
    assert len(list(busy_shop.folder.glob("before-repair-*.zip"))) == (0 if db.shared else 1)


def test_writes_during_a_check_are_neither_held_up_nor_taken_for_faults(shop, monkeypatch):
    shop.draft()
    checksum = search_index.checksum
    monkeypatch.setattr(search_index, "checksum", lambda: race(shop.draft) and checksum())
    assert found() == []
    assert database.value("SELECT count(*) FROM task") == 2


def test_what_a_clock_set_a_year_ahead_left_is_repaired(shop, time_machine):
    began = time_machine.now
    old = shop.draft()
    time_machine.advance(365 * 86_400)
    admin, device = shop.person("admin"), shop.device()
    submitting, waiting = admin.authorized(2)
    device.fenced()
    time_machine.now = righted = began + clock.DAY
    inherited = shop.draft()
    time_machine.advance(3600)
    assert inherited.created_at > time_machine.now

    refused = shop.command("check")
    assert refused.exit_code == 1
    assert "3 in task, 2 in sale, 1 in batch, 1 in attempt" in refused.stderr
    log = shop.contents()["audit_event"]
    repaired = shop.command("check", "--repair")
    assert repaired.exit_code == 0
    assert "never rewritten" in repaired.stdout
    assert set(log) < set(shop.contents()["audit_event"])

    made = [shop.reread(task).created_at for task in (old, submitting, waiting, inherited)]
    assert made == [began, righted, righted, righted]
    assert shop.draft().created_at == time_machine.now
    # Nothing that was counted from the wrong time lasts for that year.
    assert device.claim().status_code == 204
    assert (shop.reread(waiting).status, shop.reread(submitting).status) == ("DRAFT", "SUBMITTING")
    time_machine.advance(901)
    device.claim()
    assert shop.reread(submitting).status == "NEEDS_REVIEW"
    lasts = database.value("SELECT max(expires_at) FROM credential") - time_machine.now
    assert lasts <= clock.DAY


def test_a_clock_a_little_ahead_is_no_fault(shop, time_machine):
    shop.draft()
    time_machine.advance(-60)
    assert found() == []


@pytest.mark.sqlite_only
def test_a_broken_reference_is_found(busy_shop):
    database.execute("PRAGMA foreign_keys = off")
    database.execute("DELETE FROM batch")
    result = busy_shop.command("check")
    assert result.exit_code == 1
    assert "a row of task_authorization refers to a missing batch" in result.stderr


@pytest.mark.sqlite_only
@pytest.mark.parametrize("part", ["task", "task_by_status", "installation"])
def test_an_overwritten_page_is_found(busy_shop, part):
    installation.close()
    path = busy_shop.folder / "buygate.sqlite3"
    with closing(sqlite3.connect(path)) as raw:
        [(page,)] = raw.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [part])
        [(size,)] = raw.execute("PRAGMA page_size")
    with path.open("rb+") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    result = busy_shop.command("check", "--repair")
    assert result.exit_code == 1
    assert "damaged" in result.stderr or "malformed" in result.stderr
