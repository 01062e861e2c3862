"""Times each feature through the interface that people use: a real server, or a real command."""

import re
from contextlib import contextmanager
from itertools import product
from urllib.parse import urlencode

from tests.benchmarks import dataset, handling, mixed, released, selling
from tests.benchmarks.client import FRAGMENT, Times
from tests.benchmarks.day import GOODS, Day, file_of, key

PAGES = """
/overview /imports /products /products/1 /tasks /tasks/T000_500 /drafts /alerts /batches /batches/1
/buy /orders?tab=review /orders?tab=pay /orders?tab=ship /orders?tab=refunds /orders?tab=all
/orders/1 /audit /tasks?status=READY /tasks?status=UNBOUGHT /alerts?only=orders /addresses /stores
/buy/parcels /overview/spend
"""
# Besides the data set's own: in nearly every row, only in orders, and common but seldom together.
KEYWORDS = ("t", "-", "0", "羊绒", "女装 家用", "新款 纯棉 连衣裙")
STATUSES = ("", "DRAFT", "PENDING", "ORDERED", "FAILED", "CANCELED", "NEEDS_REVIEW")
DAYS = (("", ""), ("2025-06-01", "2025-07-31"), ("", "2025-12-31"), ("2026-05-01", ""))


def time_each(server, times, seed, rounds):
    if "BUYGATE_DATABASE_URL" not in server.environment:  # The console needs SQLite.
        server.environment["BUYGATE_PROFILE"] = "standalone-application-api"
    with server.running(), _printed(times):
        day = Day(server, times, seed)
        sweep_filters(day)
        for _ in range(rounds):
            read(day)
            authorize(day)
            day.buy()
            if "BUYGATE_PROFILE" in server.environment:
                put(day)
        for _ in range(10):  # Enough for the device, whatever the number of rounds.
            authorize(day)
        selling.time_each(day, 3)
        for _ in range(3):
            spreadsheets(day)
        mixed.worst_waits(day)
        handling.time_each(day)  # Last, since its new fee leaves a chore running.


@contextmanager
def _printed(times):
    """Also after a failure, since the rest took minutes to get."""
    try:
        yield
    finally:
        for label in filter(times.get, times):
            print(f"{label:60}{times.median(label):10.1f}")
        print(flush=True)


def sweep_filters(day):
    keywords, times = ("", *dataset.probes(day.seed).values(), *KEYWORDS), Times()
    for _, keyword, status, (first, last) in product(range(3), keywords, STATUSES, DAYS):
        query = {"keyword": keyword, "status": status, "created_from": first, "created_to": last}
        with times.of(" ".join(filter(None, query.values()))):
            day.client.send(f"/tasks?{urlencode(query)}")
    slowest = max(times, key=times.median)
    day.times[f"slowest of {len(times)} filters: {slowest}"] = times[slowest]


def read(day):
    for url in PAGES.split():
        day.get(f"GET {url}", url)
    year = "created_from=2025-08-01&created_to=2026-07-31"
    day.get("Today, with a year's report", f"/overview?{year}")
    day.get("a year's report, exported", f"/exports/margin?{year}")
    day.get("search for a whole order number", f"/tasks?keyword={released.order_number(500)}")
    day.get("search for a whole phone number", f"/tasks?keyword={released.phone(500)}")
    day.get("search for a common recipient", "/tasks?" + urlencode({"keyword": "王伟"}))
    day.get("search, as a fragment", "/tasks?" + urlencode({"keyword": "新款"}), FRAGMENT)


def authorize(day):
    draft = GOODS | {"goods": GOODS["goods_id"], "total_price_cap": "19.90"}
    for _ in range(100):
        day.post(
            "create a draft",
            "/tasks",
            draft | {"create_key": key(), "reference": key()},
            expect=302,
        )
    page = day.get("GET /tasks, 100 drafts", "/tasks?per_page=100")
    ticks = {"task": re.findall('name="task" value="([^"]+)"', page)}
    day.post("summary of 100", "/selection", ticks, FRAGMENT)
    start = ticks | {"start_key": key()}
    day.post("authorize 100, with the new table", "/tasks/start-purchases", start, FRAGMENT)


def put(day):
    request = ("PUT", f"/api/v3/projects/default/tasks/{key()}", day.api_token)
    task = {"mutationId": key(), "expectedRevision": None, "enabled": True, "name": "裙"}
    task |= {"occurredAt": "2026-08-04T09:30:00Z", "kind": "purchase"}
    task["spec"] = GOODS | {"total_price_cap": "19.90"}
    ticket = day.json("PUT, asking for a proof", *request, task, expect=428)
    proof = day.server.folder / "console-presence" / ticket["proofFileName"]
    headers = {"X-Local-Presence-Proof": proof.read_text().strip()}
    day.json("PUT, with the proof", *request, task, headers, expect=201)


def spreadsheets(day):
    day.paste("300 purchases", day.purchases(300))
    day.run(
        "buygate import, 10,000 rows",
        "import",
        file_of(day.server, day.purchases(10_000)),
        "--as",
        "admin",
    )
    for name in ("out.csv", "out.xlsx"):
        out = day.server.folder.with_name(name)
        day.run(
            f"buygate export, those rows as {out.suffix}", "export", out, "--keyword", day.prefix
        )
    day.run("buygate user list", "user", "list")
