"""A shop of the format 0013 keeps its tasks, its open questions and what it has learnt.

Its project `busy` has one of each. Beside the database are the files that it imported and the task
exports that the release gave. Only pages and commands are asked, so tables may change.
"""

import csv
import gzip
import io
import shutil
from types import SimpleNamespace

import pytest

from models import installation
from models.database import db
from tests.maintenance.formats.make import FOLDER
from tests.maintenance.test_released import empty_postgres, set_clock, unpack  # noqa: F401
from tests.support.crawling import crawl
from tests.support.shop import html, words
from tests.test_chinese import keys_on_pages

NAME = "0013_indexing-full"
FILES = FOLDER / NAME

HELD = {
    "T000014": "variant_changed",
    "T000018": "maybe_canceled, in other words",
    "T000034": "maybe_canceled, since it was first seen as canceled",
    "T000036": "doubt_repeat",
    "T000040": "doubt_order",
    "T000044": "doubt_reworded",
    "T000048": "doubt_list",
    "T000051": "doubt_same_goods",
    "T000052": "doubt_export",
    "T000066": "twin_ordered",
}
HELD_IN_DEFAULT = {"T000001": "restored", "T100023": "restored, by import", "T100012": "twin"}
BLOCKED = {
    "T000016": "a masked address",
    **dict.fromkeys(("T000022", "T000023"), "sold_out"),
    **dict.fromkeys(("T000024", "T000025"), "delisted"),
    **dict.fromkeys(("T000026", "T000027"), "price_too_high"),
    "T000028": "no source",
}
READY = {
    "T000008": "a typed size",
    "T000009": "a typed cap",
    "T000010": "typed goods",
    "T000011": "a typed address",
    "T000012": "a typed quantity",
    "T000013": "its address and quantity changed",
    "T000017": "three units",
    "T000019": "a masked row came after the real address",
    "T000038": "a held draft was answered with The same, and passed its quantity on",
    "T000042": "answered with Another",
    "T000049": "no reference",
    **dict.fromkeys(("T000053", "T000054", "T000055"), "Taobao's two files"),
    "T000056": "the shop's own headings",
}
TO_REVIEW = {
    "T000001": "customer_canceled, unpaid",
    "T000002": "customer_canceled, paid",
    "T000003": "new_address",
    "T000004": "new_quantity",
    "T000005": "new_variant",
    "T000006": "sale_changed, as a clerk said",
    "T000062": "other_total",
    "T000063": "reported_again",
    "T000064": "denied",
    "T000065": "late",
    "T000067": "another_order",
    "T000069": "unexpected",
    "T000070": "listed_paid",
    "T000071": "listed_lapsed",
    "T000072": "over_cap, in the marketplace's list",
    "T000073": "listed_refund",
}
SETTLED = {
    "T000007": "a plain order",
    "T000031": "a new address was dealt with",
    "T000032": "the customer wanted it after all",
}
FLAGS = {
    21: "Above the cap",
    22: "One order with another task",
    23: "Repeated order number",
    24: "Not like an order number",
    25: "Past its deadline",
    31: "Ordered more than once",
}
# A file has these as canceled, and a later word says otherwise. The release stopped them anew.
STOPPED_AGAIN = {"T000032", "T000034"}
# These were changed by a later file. No file has times, so nothing says that theirs is the older.
CHANGED = {"T000004", "T000005", "T000013", "T000014", "T000038"}
# The release took two lines of ¥59 for one order of ¥59.
MISREAD = {"T000035", "T000036"}
UNKNOWN_ORDER, DISMISSED_ORDER = "260805-000000000000099", "260805-000000000000098"
# Today's lines for the day's ordinary work, whose pages list tasks that ask no question.
ROUTINE = ("blocked", "ready", "to_buy", "to_pay", "late", "to_file")


@pytest.fixture
def old(request, shop, postgres_url, time_machine, set_clock, copies):  # noqa: F811
    def upgrade():
        if postgres_url:
            request.getfixturevalue("empty_postgres")
            db.connection().execute(gzip.decompress((FOLDER / f"{NAME}.sql.gz").read_bytes()))
        installation.close()
        shutil.rmtree(shop.folder)
        set_clock(unpack(FOLDER / NAME, shop.folder))
        shop.restart()

    copies.prepare(NAME, shop, time_machine, upgrade)
    yield shop
    run(shop, "check")


@pytest.fixture
def mei(old):
    return old.person("owner", "mei")


def run(shop, *arguments):
    done = shop.command(*arguments)
    assert done.exit_code == 0, done.output
    return done.stdout


def bring(shop, file, *noun):
    run(shop, *noun, "import", file, "--as", "mei", "--project", "busy")


def by_task(text):
    return {row["task_id"]: row for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))}


def exported(shop, project="busy"):
    return by_task(run(shop, "export", "--project", project))


def authorizing(admin, row):
    """The status of the answer."""
    task = SimpleNamespace(task_id=row["task_id"], version=int(row["version"]))
    return admin.start([task]).status_code


def behind_today(admin):
    """The text of the pages to which Today sends someone for an answer."""
    lines = html(admin.get("/overview")).select("#waiting a")
    pages = [admin.get(line["href"]) for line in lines if line.get("data-waiting") not in ROUTINE]
    return " ".join(words(html(page).main) for page in pages)


def asked_about(admin, rows):
    text = behind_today(admin)
    return {
        task_id
        for task_id, row in rows.items()
        if task_id in text or (row["order_numbers"] and row["order_numbers"] in text)
    }


@pytest.mark.parametrize("project", ["default", "busy"])
def test_the_export_is_what_the_release_gave(old, project):
    then = by_task((FILES / f"tasks-{project}.csv").read_text(encoding="utf-8"))
    now = exported(old, project)
    assert list(now) == list(then)
    for task_id, row in then.items():
        # An order is now a cost before it is paid, and a sale has no margin until it is ordered.
        if row["status"] != "PAID":
            del row["margin"]
        assert {column: now[task_id][column] for column in row} == row


def test_an_unpaid_order_is_a_cost_and_a_draft_has_no_margin(old):
    rows = exported(old)
    margins = [rows[task_id]["margin"] for task_id in ("T000007", "T000001", "T000008")]
    assert margins == ["41.00", "-18.00", ""]


@pytest.mark.parametrize(
    ("project", "owner", "stopped"),
    [("default", "demo", HELD_IN_DEFAULT), ("busy", "mei", HELD | BLOCKED)],
    ids=["default", "busy"],
)
def test_what_could_not_be_authorized_still_cannot(old, project, owner, stopped):
    admin, rows = old.person("owner", owner), exported(old, project)
    answers = {task_id: authorizing(admin, rows[task_id]) for task_id in stopped}
    assert answers == dict.fromkeys(stopped, 422)
    assert exported(old, project) == rows


def test_what_could_be_authorized_still_can(old, mei):
    rows = exported(old)
    answers = {task_id: authorizing(mei, rows[task_id]) for task_id in READY}
    assert answers == dict.fromkeys(READY, 200)


def test_what_waited_for_an_answer_is_still_on_today(old, mei):
    asked = asked_about(mei, exported(old))
    assert (HELD | TO_REVIEW).keys() - asked == set()
    assert SETTLED.keys() & asked == set()
    text = behind_today(mei)
    assert (UNKNOWN_ORDER in text, DISMISSED_ORDER in text) == (True, False)


@pytest.mark.parametrize(("order", "flag"), FLAGS.items())
def test_an_order_keeps_its_flag(mei, order, flag):
    assert flag in words(html(mei.get(f"/orders/{order}")).main)


def test_its_files_again_add_and_change_nothing(old, mei, subtests):
    def rest():
        rows = exported(old)
        assert rows.keys() >= STOPPED_AGAIN
        for task_id in CHANGED:
            rows[task_id]["alerts"] = (
                rows[task_id]["alerts"].replace("which_is_newer", "").strip("; ")
            )
        del rows["T000014"]["version"], rows["T000014"]["sku"]  # It gets its new variant's SKU.
        for task_id in MISREAD:
            del rows[task_id]["sale_amount"]
        # Its canceled row in other words used to be kept nowhere, and is now put beside it.
        rows["T000018"]["alerts"] = rows["T000018"]["alerts"].removesuffix("; maybe_same")
        return {task_id: row for task_id, row in rows.items() if task_id not in STOPPED_AGAIN}

    rows, files = rest(), sorted(FILES.glob("imported/*.csv"))
    asked = asked_about(mei, rows)
    assert len(files) == 16
    for file in files:
        noun = file.name.split("-")[1]
        with subtests.test(file.name):
            bring(old, file, *([] if noun == "sales" else [noun]))
            assert rest() == rows
            assert asked_about(mei, rows) | CHANGED == asked | CHANGED
    for task_id in CHANGED:
        while "which_is_newer" in exported(old)[task_id]["alerts"]:  # One subject at a time.
            answer(mei, task_id, "which_is_newer", "keep")
    now = exported(old)
    assert rest() == rows
    assert 200 not in {authorizing(mei, now[task_id]) for task_id in HELD | BLOCKED}
    assert [task_id for task_id in READY if authorizing(mei, now[task_id]) != 200] == []


@pytest.mark.parametrize("file", ["03-sales-afternoon.csv", "06-sales-list-reworded.csv"])
def test_the_file_that_made_a_change_is_in_no_dispute_with_it(old, file):
    before, ignored = exported(old), {"version": "", "sku": ""}
    bring(old, FILES / "imported" / file)
    for task_id, row in exported(old).items():
        if task_id in CHANGED:
            assert row | ignored == before[task_id] | ignored


def answer(admin, task_id, code, given):
    asked = html(admin.get(f"/tasks/{task_id}")).select_one(f"[data-alert={code}] [name=alert]")
    assert admin.post("/alerts", {"alert": asked["value"], "answer": given}).status_code == 302


def test_a_sale_that_changed_after_its_order_is_tried_again_as_it_now_is(old, mei):
    before = exported(old)
    for task_id in ("T000004", "T000005"):
        found = mei.get("/orders", {"tab": "pay", "keyword": before[task_id]["order_numbers"]})
        order = html(found).select_one("[name=order]")["value"]
        assert mei.post("/orders/mark", {"order": order, "payment": "LAPSED"}).status_code == 302
        answer(mei, task_id, "unbought", "again")
    new = [row for task_id, row in exported(old).items() if task_id not in before]
    assert sorted((row["size"], row["quantity"]) for row in new) == [("L码", "1"), ("M码", "2")]


@pytest.mark.slow
def test_its_history_still_has_words(old, mei):
    mei.get("/language", {"to": "zh"})
    pages = [f"/tasks/{task_id}" for task_id in exported(old)]
    assert keys_on_pages(crawl(mei, also=pages, most_alike=len(pages))) == {}


def test_the_report_of_an_old_import_opens(mei):
    assert "Held" in words(html(mei.get("/imports/18")).select_one("[data-row]"))


def added_by(shop, file):
    before = exported(shop)
    bring(shop, FILES / file)
    return [row for task_id, row in exported(shop).items() if task_id not in before]


def test_a_line_that_was_only_ever_seen_canceled_is_not_bought(old, mei):
    added = added_by(old, "canceled-line-as-wanted.csv")
    assert [authorizing(mei, row) for row in added] == [422]


def test_columns_and_statuses_are_remembered(old):
    [row] = added_by(old, "same-headings.csv")
    assert (row["reference"], row["quantity"], row["color"]) == ("OWN-3", "2", "炫酷黑")
    assert row["ship_to"] == "自丙 13600000003 示例路3号"


def test_the_next_shipments_file_has_the_template_and_only_the_new_parcels(old, tmp_path):
    run(old, "order", "shipments", file := tmp_path / "a.csv", "--as", "mei", "--project", "busy")
    headings, *rows = file.read_text(encoding="utf-8-sig").splitlines()
    assert headings == "订单号,物流公司,物流单号,说明"
    assert sorted(row.split(",", 1)[1] for row in rows) == [
        "中通快递,ZT036,",
        "中通快递,ZT070,",
        "顺丰,SF070,",
    ]
