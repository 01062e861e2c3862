"""Erased addresses and notes are gone from everywhere, and nothing else is."""

import io
import re
import zipfile

import pytest

from models import database
from models.access import audit
from models.database import db
from models.maintenance import compacting
from models.sales import stored
from models.tasks import customers, tasks
from models.tasks.states import FINISHED
from tests.maintenance.erased import canceled, do_chores, stored_bytes, tomorrow, traces
from tests.support.everything import ABANDONED, ADDRESS, NOTE, OLD_NOTE
from tests.support.selling import export_of, give_sources, sale
from tests.support.shop import COMPLETE, html, listed, words

DAY = 86_400


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """Erasing pauses for other writers, and here none is waiting."""
    monkeypatch.setattr(database, "let_others_write", lambda: None)


def uploaded():
    """A piece of each waiting upload, as it is stored."""
    pieces = [bytes(each)[-40:] for (each,) in database.rows("SELECT content FROM import_upload")]
    assert pieces
    return pieces


def test_only_the_addresses_and_notes_of_finished_tasks_go(full_shop):
    shop, before = full_shop, tasks.select("task ORDER BY task.id")
    others = shop.contents()
    result = shop.command("erase", "--before", tomorrow())
    assert result.exit_code == 0, result.output
    assert "Older backups still have them" in result.stdout
    assert "Unfinished tasks, which keep theirs" in result.stdout

    erased = [t for t in before if t.status in FINISHED and t.project_id == 1 and t.ship_to]
    assert {task.status for task in erased} == set(FINISHED)
    assert f"were erased: {len(erased)}." in result.stdout
    for task in before:
        after = shop.reread(task)
        if task in erased:
            assert after.draft == task.draft._replace(ship_to="", note="")
        else:
            assert after == task
    now = shop.contents()
    for table in ("purchase_order", "task_authorization", "batch", "attempt"):
        assert now[table] == others[table]
    assert shop.command("check").exit_code == 0


def test_no_trace_stays_in_history_search_uploads_or_free_pages(shop, owner, device, tmp_path):
    task = shop.draft(reference="SO-1", ship_to="旧地址 13400134000", note=OLD_NOTE)
    edited = {"reference": "SO-1", "ship_to": ADDRESS, "note": NOTE, "version": 1}
    owner.post(f"/tasks/{task.task_id}/edit", COMPLETE | edited)
    owner.start([shop.reread(task)])
    device.ordered(device.fenced())
    owner.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    owner.post("/imports", {"cells": f"商品名称,收货地址\n台灯,{ADDRESS.split()[1]}\n"})
    private = ("王小明", "文三路", "13800138000", "13700137000", "13900139000", "13400134000")
    assert set(traces(shop, *private)) >= set(private[:4])
    [upload] = uploaded()
    assert upload in stored_bytes(shop)

    assert shop.command("erase", "--reference", "so-1").exit_code == 0
    assert traces(shop, *private) == []
    assert upload not in stored_bytes(shop)
    assert not compacting.is_pending()
    assert listed(owner.get("/tasks", {"keyword": "13800138000"})) == []
    assert "Address and note erased" in owner.get(f"/tasks/{task.task_id}").text
    assert shop.command("check").exit_code == 0


def bring(shop, street):
    done = shop.command("import", "-", "--as", "owner", input=export_of(sale(street=street)))
    assert done.exit_code == 0, done.output


@pytest.fixture
def paid(shop, owner, device):
    """A sale to 甲路, which a clerk corrected to 乙路, and which was then bought."""
    bring(shop, "杭州市甲路1号")
    give_sources(owner)
    [task] = tasks.select("task")
    typed = {"ship_to": "杭州市乙路2号", "note": "放门卫", "version": task.version}
    owner.post(f"/tasks/{task.task_id}/edit", task.draft.as_typed() | typed)
    assert owner.start([shop.reread(task)]).status_code == 200
    device.ordered(device.fenced())
    owner.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    return shop.reread(task)


def test_a_statement_its_corrections_and_what_is_disputed_go_too(shop, paid):
    private = ["甲路", "乙路", "丙路", "放门卫", "13800000001"]
    assert traces(shop, *private[:2]) == private[:2]
    bring(shop, "杭州市丙路3号")
    bring(shop, "杭州市甲路1号")
    assert "甲路" in str(stored.one(paid.sale_id).record.disputed)
    assert shop.command("erase", "--reference", paid.reference).exit_code == 0
    assert traces(shop, *private) == []
    for street in ("杭州市甲路1号", "杭州市丙路3号"):
        bring(shop, street)
    assert [text for text in private if text in repr(shop.contents())] == []
    assert shop.command("check").exit_code == 0


@pytest.mark.parametrize("by", ["--reference", "--before"])
def test_an_address_that_comes_after_erasing_can_be_erased(shop, paid, by):
    scope = by, paid.reference if by == "--reference" else tomorrow()
    shop.command("erase", *scope)
    bring(shop, "杭州市丁路4号")
    assert traces(shop, "丁路") == ["丁路"]
    assert "were erased: 1." in shop.command("erase", *scope).stdout
    assert traces(shop, "丁路") == []
    assert "erased: 0." in shop.command("erase", *scope, "--dry-run").stdout


def test_a_full_shop_keeps_customers_only_where_erasing_reaches(full_shop):
    private = re.compile("王小明|李雷|韩梅梅|文三路|周末送|13[3-9]0013[3-9]000")
    holding = {name for name, rows in full_shop.contents().items() if private.search(repr(rows))}
    assert holding == {"sale", "task", "task_contact", "task_remark"}
    for task in tasks.select("task"):
        assert not private.search(repr(task._replace(**customers.blanks(task))))


def test_a_reference_means_that_order_alone(shop):
    shop.command("project", "add", "other")
    meant = [canceled(shop, reference="SO-1", size=size) for size in "ML"]
    others = [canceled(shop, reference="SO-10"), canceled(shop, "other", reference="SO-1")]
    others += [canceled(shop, title="SO-1"), shop.draft(reference="SO-1", size="S", note=NOTE)]
    with shop.unchanged():
        said = shop.command("erase", "--reference", "SO-1", "--dry-run").stdout
    assert ("erased: 2." in said, "keep theirs: 1." in said) == (True, True)
    shop.command("erase", "--reference", "SO-1")
    assert [shop.reread(task).note for task in meant + others] == [""] * 2 + [NOTE] * 4


@pytest.mark.parametrize(
    "who", ["13800138000", "+86 138 0013 8000", "王小明", "王小明,13800138000"]
)
def test_a_customer_is_erased_across_their_orders_and_is_named_nowhere(shop, owner, who):
    shop.command("project", "add", "other")
    meant = [canceled(shop, reference=reference) for reference in ("SO-1", "SO-2", "")]
    meant.append(canceled(shop, reference="SO-1", size="L", ship_to="王妈妈 13500135000 别处"))
    others = [canceled(shop, ship_to="王小明明 13800138001"), canceled(shop, "other")]
    others.append(shop.draft(ship_to=ADDRESS))
    with shop.unchanged():
        page = html(owner.post("/erase/count", {"customer": who}, follow=True))
    card = page.select_one("#to-erase")
    assert "address or note: 4." in words(card)
    assert "王妈妈" in words(card)

    owner.post("/erase", {each["name"]: each["value"] for each in card.select("input")})

    assert {shop.reread(task).ship_to for task in meant} == {""}
    assert [shop.reread(task) for task in others] == others
    [event] = audit.page(1, audit.Filter(action="customers.erased")).items
    assert event.details == {"finished_tasks": 4}


def test_a_number_tells_namesakes_apart_and_is_found_in_notes(shop):
    meant, namesake = canceled(shop), canceled(shop, ship_to="王小明 13500135000", note="")
    noted = canceled(shop, ship_to="", note="改寄13800138000")
    shop.command("erase", "--customer", "王小明 13800138000")
    assert (shop.reread(meant).ship_to, shop.reread(noted)) == ("", noted)
    shop.command("erase", "--customer", "13800138000")
    assert (traces(shop, "13800138000"), shop.reread(namesake)) == ([], namesake)


@pytest.mark.parametrize(
    ("name", "value"), [("customer", "13800138001"), ("reference", "SO"), ("before", "2001-01-01")]
)
def test_it_says_when_nothing_matches(shop, owner, name, value):
    task = canceled(shop, reference="SO-1")
    card = html(owner.post("/erase/count", {name: value}, follow=True)).select_one("#to-erase")
    assert "Nothing matches" in words(card)
    assert not card.select("button")
    assert "Nothing matches" in shop.command("erase", f"--{name}", value).stdout
    assert "none was erased" in owner.post("/erase", {name: value}, follow=True).text
    assert shop.reread(task) == task


@pytest.mark.parametrize("scope", ["--customer", "--reference", "--before"])
def test_every_reason_that_a_buyer_typed_goes_and_no_viewer_sees_one(shop, owner, device, scope):
    said = ("王小明说不要了", "打 13800138000 没人接", "文三路送不到")
    [task] = owner.authorized(reference="SO-1")
    device.report(first := device.claim().json, "failed", reason=said[0])
    owner.start([shop.reread(task)])
    device.report(device.claim().json, "failed", reason=said[1])
    device.report(first, "failed", reason=said[2])  # Late, so only the history has it.
    owner.post(f"/tasks/{task.task_id}/cancel", {"version": shop.reread(task).version})
    viewer, page = shop.person("viewer"), f"/tasks/{task.task_id}"
    assert [each for each in said if each in owner.get(page).text] == [*said]
    assert [e for e in said if e in viewer.get(page).text + viewer.get("/tasks").text] == []

    value = {"--customer": "13800138000", "--reference": "SO-1", "--before": tomorrow()}[scope]
    assert "were erased: 1." in shop.command("erase", scope, value).stdout

    assert traces(shop, *said) == []
    assert "The buyer could not buy it." in viewer.get(page).text
    assert shop.command("check").exit_code == 0


def test_a_day_begins_in_the_shops_zone(shop, time_machine):
    time_machine.set("2026-08-03T23:59:59+08:00")
    old = canceled(shop)
    time_machine.advance(1)
    new = canceled(shop)
    shop.command("erase", "--before", "2026-08-04")
    assert (shop.reread(old).ship_to, shop.reread(new).ship_to) == ("", ADDRESS)


@pytest.mark.parametrize(
    "typed",
    [
        {},
        {"reference": "SO-1", "before": "2026-01-01"},
        {"reference": "SO-1", "customer": "王小明"},
        {"customer": "138****8000"},
        {"before": "昨天"},
        {"before": "2999-01-01"},
    ],
)
def test_an_unclear_scope_erases_nothing(shop, owner, typed):
    canceled(shop, reference="SO-1")
    with shop.unchanged():
        assert owner.post("/erase", typed).status_code == 422
        assert owner.post("/erase/count", typed).status_code == 422
        options = [word for name, value in typed.items() for word in (f"--{name}", value)]
        assert shop.command("erase", *options).exit_code != 0


def test_the_page_counts_first_and_a_resend_gives_the_same_answer(shop, owner):
    task = canceled(shop, reference="SO-1")
    with shop.unchanged():
        card = html(owner.get("/erase", {"reference": "SO-1", "before": ""})).select_one(
            "#to-erase"
        )
    assert "address or note: 1." in words(card)
    form = {each["name"]: each["value"] for each in card.select("input")}
    for _ in range(2):
        said = owner.post("/erase", form, follow=True).text
        assert "were erased: 1. Older backups still have them." in said
    assert shop.reread(task).ship_to == ""
    [event] = audit.page(1, audit.Filter(action="customers.erased")).items
    assert (event.actor, event.details) == ("owner", {"reference": "SO-1", "finished_tasks": 1})


def test_nothing_is_erased_unasked(shop, time_machine):
    task = canceled(shop)
    time_machine.advance(3650 * DAY)
    do_chores()
    assert shop.reread(task) == task


def test_erase_after_days_does_it_regularly_in_every_project(new_shop, time_machine):
    shop = new_shop(erase_after_days=30)
    shop.command("project", "add", "other")
    old = [canceled(shop), canceled(shop, "other")]
    time_machine.advance(30 * DAY)
    new = canceled(shop, ship_to="李雷", note="")
    do_chores()
    assert [shop.reread(task) for task in old] == old
    time_machine.advance(DAY)
    do_chores()
    assert traces(shop, "王小明", "李雷") == ["李雷"]
    assert shop.reread(new) == new
    with shop.unchanged():
        do_chores()


def test_an_abandoned_upload_goes_when_it_expires(shop, clerk, time_machine):
    clerk.post("/imports", {"cells": ABANDONED})
    do_chores()
    [upload] = uploaded()
    assert upload in stored_bytes(shop)
    time_machine.advance(2 * 3600)
    do_chores()
    assert database.value("SELECT count(*) FROM import_upload") == 0
    if not db.shared:
        assert upload not in stored_bytes(shop)


@pytest.mark.sqlite_only
def test_no_backup_holds_an_upload(shop, clerk, tmp_path):
    for rows in (1, 20, 500):
        content = (ABANDONED + ABANDONED.partition("\n")[2] * rows).encode()
        clerk.post("/imports", {"file": (io.BytesIO(content), "list.csv")})
    shop.command("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        copy = backup.read("buygate.sqlite3")
    assert [piece in copy for piece in uploaded()] == [False] * 3


HEADINGS = "title,goods,color,size,quantity,total_price_cap,reference,ship_to,note\n"


def row(reference, ship_to=ADDRESS):
    return f'{HEADINGS}{",".join(COMPLETE.values())},{reference},"{ship_to}",{NOTE}\n'


def pay(owner, device, task):
    assert owner.start([owner.shop.reread(task)]).status_code == 200
    device.ordered(device.fenced())
    owner.post("/orders/mark", {"order": "1:1", "payment": "PAID"})


@pytest.mark.parametrize("reference", ["SO-1", ""])
@pytest.mark.parametrize("ending", ["PAID", "CANCELED"])
@pytest.mark.parametrize("origin", ["imported", "typed", "corrected"])
def test_an_erased_sale_is_still_known_and_its_address_stays_away(
    shop, owner, device, importer, reference, ending, origin
):
    if origin == "typed":
        shop.draft(reference=reference, ship_to=ADDRESS, note=NOTE)
    else:
        importer.accepts(row(reference, ADDRESS if origin == "imported" else "王小明 旧地址"))
    if origin == "corrected":
        typed = {"reference": reference, "ship_to": ADDRESS, "version": 1}
        assert owner.post("/tasks/T000001/edit", COMPLETE | typed).status_code == 302
    task = tasks.get(1, "T000001")
    if ending == "PAID":
        pay(owner, device, task)
    else:
        owner.post("/tasks/T000001/cancel", {"version": task.version})
    shop.command("erase", "--before", tomorrow())
    erased = shop.reread(task)
    assert (erased.status, erased.ship_to) == (ending, "")

    assert importer.accepts(row(reference)) == []
    assert shop.reread(task) == erased
    assert traces(shop, "王小明", "13800138000", "13700137000") == []


def test_an_erased_sale_is_not_mistaken_for_a_restock(shop, owner, device, importer):
    importer.accepts(row(""))
    pay(owner, device, tasks.get(1, "T000001"))
    shop.command("erase", "--before", tomorrow())
    both = row("") + row("", "").removeprefix(HEADINGS)
    for content in (row("", ""), both):
        importer(content)
        assert database.value("SELECT count(*) FROM task") == 2


def test_an_erased_draft_cannot_come_back_without_its_address(shop, clerk):
    task = canceled(shop, reference="SO-1")
    shop.command("erase", "--reference", "SO-1")
    with shop.unchanged():
        refused = clerk.post(f"/tasks/{task.task_id}/restore", {"version": task.version + 1})
    assert (refused.status_code, "enter them again" in refused.text) == (409, True)
