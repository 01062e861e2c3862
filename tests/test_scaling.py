"""No request does more work as the table grows. Work is counted, never timed."""

import re
from contextlib import contextmanager
from functools import partial
from operator import or_
from unittest.mock import patch

import peewee
import pytest
from flask import has_request_context

from models import clock, database
from models.access.actors import command_line
from models.access.writing import Write
from models.database import db
from models.orders import results
from models.orders.details import OrderDetails
from tests.imports.samples import Preview
from tests.support.every_form import Finder
from tests.support.everything import Filler
from tests.support.old_tasks import load_day
from tests.support.selling import export_of, sale
from tests.support.shop import COMPLETE, html, key, tick

pytestmark = pytest.mark.sqlite_only

PAGES = (
    "/tasks /tasks?status=FAILED /tasks?status=DRAFT /tasks?before=500 /tasks?after=500"
    " /tasks?keyword=裙 /tasks?keyword=夏季连衣裙 /tasks?keyword=榴莲"
    " /tasks?keyword=裙&status=DRAFT /tasks?keyword=榴莲&status=ORDERED"
    " /tasks?keyword=-&status=DRAFT /tasks?created_to=2020-01-01&keyword=裙"
    " /tasks?keyword=13800138000 /tasks?keyword=王小明 /tasks?keyword=王小明&status=ORDERED"
    " /tasks?created_from=2020-01-01 /tasks/T000_002 /drafts /drafts?show=incomplete"
    " /drafts?show=held /drafts?import=1 /imports /batches /batches/1 /buy /orders"
    " /orders?tab=pay /orders?tab=pay&after=9 /orders?tab=pay&only=over_cap /orders?tab=ship"
    " /orders?tab=ship&only=late /orders?tab=refunds /orders?tab=all&after=900 /orders/1"
    " /orders?keyword=SO-1,SF1 /orders?keyword=裙 /orders/shipments"
    " /overview /audit /audit?actor=owner /audit?action=task.created&created_from=2020-01-01"
    " /team /account /tasks?status=READY /tasks?status=READY&before=500"
    " /tasks?store=2 /tasks?store=1 /tasks?store=2&status=ORDERED /tasks?store=2&keyword=裙"
    " /tasks?store=2&status=READY /overview?store=2 /overview?store=1 /orders?tab=all&store=2"
    " /orders?tab=pay&store=2 /orders?tab=ship&store=2 /orders?tab=refunds&store=2"
    " /alerts?only=orders /alerts?only=unbought /alerts?after=5"
)
# Every other route that takes no id is tried too, but for the exports and the closed set-up.
NOT_PAGES = {"/exports", "/products/export", "/setup", "/pair"}
# Their size is that of the team, not of the table.
SMALL_TABLES = ("installation", "account", "project", "status_count", "import_upload", "store")
NOT_TABLES = ("CONSTANT", "hop", "matches", "_wrapped", "spans", "best", "found", "a")


def add_old_tasks(first, count):
    statuses = ["ORDERED"] * 8 + ["FAILED", "CANCELED"]
    for start in range(first, first + count, 50):
        rows = [
            COMPLETE
            | {
                "ship_to": f"王小明 138001{number + 37_500} 文三路 1 号",
                "id": number,
                "goods_id": "1",
                "status": statuses[number % 10],
            }
            for number in range(start, start + 50)
        ]
        with database.locked():
            load_day(Write(command_line(), clock.now() - 100 * clock.DAY), rows)
    # A new task is never dated before the newest, so these would pass for today's.
    database.execute("UPDATE task SET created_at = ?", clock.now() - 100 * clock.DAY)


@contextmanager
def counted():
    """The statements that run, and SQLite's instructions in hundreds."""
    work, connection = {"statements": [], "steps": 0}, db.connection()

    def step():
        work["steps"] += 1

    connection.set_progress_handler(step, 100)
    db.query_hooks.append(lambda event: work["statements"].append((event.sql, event.params)))
    run_many = database.execute_many  # It goes past peewee's hooks.

    def note_many(sql, params):
        work["statements"] += [(sql, each) for each in params[:1]]
        return run_many(sql, params)

    with patch.object(database, "execute_many", note_many):
        yield work
    db.query_hooks.pop()
    connection.set_progress_handler(None, 0)


def scanned(sql, params):
    """The large tables that a statement reads from end to end. Its plan has their aliases."""
    newest_only = re.search(r'ORDER BY \S*id"? DESC LIMIT (1|\?)$', sql) and "WHERE" not in sql
    # An INSERT's plan lists scans that run only once a foreign key is already broken.
    if "INSERT" in sql or newest_only:
        return set()
    aliases = {a: t for t, a in re.findall(r'(?:FROM|JOIN) "?(\w+)"?(?= (?:AS )?"?(\w+))', sql)}
    steps = [step for *_, step in db.execute_sql(f"EXPLAIN QUERY PLAN {sql}", params)]
    names = [s.split()[1] for s in steps if s.startswith("SCAN") and "VIRTUAL TABLE" not in s]
    return {aliases.get(name, name) for name in names} - {*SMALL_TABLES, *NOT_TABLES}


def an_import(owner, do):
    """A file of new sales, and a later one in which one has changed, ended or is worded anew."""
    first = database.value("SELECT max(id) FROM task")
    new = [sale(first + n) for n in range(4)]
    news = ({}, {"quantity": 2}, {"status": "已关闭"}, {"variant": "黑;M码"})
    for name, rows in (("new", new), ("later", map(or_, new, news))):
        upload = partial(Preview.of, owner, export_of(*rows))
        preview = do(f"import: {name} preview", upload, is_answer=False)
        preview.choose({"store": "#2"})
        do(f"import: {name}", partial(preview.confirm, follow=False))
    asked = html(owner.get("/alerts?only=maybe_same")).select_one("[name=alert]")["value"]
    do("import: answer", lambda: owner.post("/alerts", {"alert": asked, "answer": "same"}))


def a_days_requests(shop, owner, device):
    done = {}

    def do(name, request, is_answer=True):
        with counted() as done[name]:
            answer = request()
        assert not is_answer or answer.status_code < 400, name
        return answer

    made = shop.drafts(3)
    do("create", lambda: owner.post("/tasks", COMPLETE | {"create_key": key(), "reference": key()}))
    do("summary", lambda: owner.post("/selection", {"task": [tick(task) for task in made]}))
    do("start", lambda: owner.start(made))
    work = do("claim", device.claim).json
    do("fence", lambda: device.fence(work))
    do("result", lambda: device.ordered(work, key()))
    device.report(device.fenced(), "unknown", reason="卡住了")
    order = html(owner.get("/orders?tab=pay")).select_one("[name=order]")["value"]
    do("ticked", lambda: owner.post("/orders/selection", {"order": order}))
    do("mark", lambda: owner.post("/orders/mark", {"order": order, "payment": "PAID"}))
    owner.start(shop.drafts(1))
    attempt = do("take", lambda: owner.post("/buy")).location
    do("in hand", lambda: owner.get(attempt))
    do("put back", lambda: owner.post(f"{attempt}/put-back"))
    attempt = owner.post("/buy").location
    owner.post(f"{attempt}/fence", work | {"total_price": "18"})
    results.report(owner.actor(), attempt.removeprefix("/buy/"), OrderDetails(key(), 18_00))
    attempt = do("take the same goods", lambda: owner.post("/buy")).location
    owner.post(f"{attempt}/not-ordered", {"reason": "贵"})
    an_import(owner, do)
    rules = shop.app.url_map.iter_rules()
    unlisted = {rule.rule for rule in rules if "GET" in rule.methods and not rule.arguments}
    for path in sorted({*PAGES.split(), *unlisted} - NOT_PAGES):
        do(path, lambda path=path: owner.get(path))
    return done


def a_shop_with_stores(owner):
    owner.post("/budget", {"daily_budget": "9999"})
    for name in ("抖店", "淘宝店"):
        owner.post("/stores", {"name": name})


def test_no_request_scans_or_works_harder_as_the_table_grows(shop, owner, device):
    a_shop_with_stores(owner)
    add_old_tasks(1, 1500)
    small = a_days_requests(shop, owner, device)
    add_old_tasks(1501, 4500)
    large = a_days_requests(shop, owner, device)

    grown = {
        name: (small[name]["steps"], work["steps"])
        for name, work in large.items()
        if work["steps"] > small[name]["steps"] * 1.3 + 10
    }
    assert grown == {}
    for name, work in large.items():
        assert [sql for sql, params in work["statements"] if scanned(sql, params)] == [], name


def test_no_feature_scans(shop, time_machine, monkeypatch):
    """Parcels, returns, merged products and the rest, which the day above does not come to."""
    statements, execute = {}, peewee.Database.execute_sql

    def note(engine, sql, params=None):
        if has_request_context() and re.match("SELECT|UPDATE|DELETE", sql.strip()):
            statements[sql] = params
        return execute(engine, sql, params)

    monkeypatch.setattr(peewee.Database, "execute_sql", note)
    Filler(shop, time_machine).fill()
    Finder(shop).every_form()
    assert len(statements) > 300
    pruned = {"sign_in_attempt"}  # Signing in deletes the old ones, so it stays small.
    assert [sql for sql, params in statements.items() if scanned(sql, params) - pruned] == []


def test_no_request_of_the_day_takes_many_statements(shop, owner, device):
    a_shop_with_stores(owner)
    add_old_tasks(1, 100)
    counts = {
        name: len(w["statements"]) for name, w in a_days_requests(shop, owner, device).items()
    }
    # Every page has two. The table adds its counts, rows, alerts, margins, stores and budget, and
    # two with which the gate says why a draft is blocked.
    most = {
        name: 10 if name == "/tasks" else 25 for name in counts if not name.startswith("import")
    }
    assert {name: counts[name] for name in most if counts[name] > most[name]} == {}


def test_the_queries_of_a_batch_do_not_grow_with_its_tasks(shop, admin):
    counts = {}
    for size in (1, 7, 51, 99):
        made = shop.drafts(size)
        with counted() as work:
            assert admin.start(made).status_code == 200
        counts[size] = len(work["statements"])
    assert (counts[1], counts[51]) == (counts[7], counts[99])
    # Authorizations and history go in by fifties, with one more query each for what is left over.
    assert counts[99] <= counts[1] + 2


def test_the_table_pages_assets_are_small_and_cached_by_content(admin):
    page = html(admin.get("/tasks"))
    urls = [each.get("src") or each["href"] for each in page.select("script, [rel=stylesheet]")]
    assets = [admin.get(url, headers={"Accept-Encoding": "gzip"}, buffered=True) for url in urls]
    assert sum(len(asset.data) for asset in assets) <= 32_000  # As sent to a browser.
    assert all(asset.cache_control.immutable for asset in assets)
    assert not admin.get(urls[0] + "0", buffered=True).cache_control.immutable
