"""Kill the real server at random moments while clients write. `make soak` does 200 rounds.

This proves what survives the death of the process. A power cut also needs the disk to honour
fsync, which the database asks of it at every commit.
"""

import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import pytest
import requests

from models import database, installation
from models.maintenance import checking
from tests.console import scripts
from tests.support.server import serving
from tests.support.shop import html, key

ROWS, BATCH = 30, 8


@pytest.fixture
def shops_folder(tmp_path):
    """On a disk, where a commit lasts long enough for a kill to land in it."""
    return tmp_path


@dataclass
class Write:
    kind: str
    send: Callable[[], Any]  # Returns what a replay must return too.
    where: str  # Finds what it stores, given `mark`.
    mark: str
    rows: int
    answer: Any = None  # None if none came. Empty if there was nothing to write.

    def stored(self):
        return database.value(f"SELECT count(*) FROM {self.where}", self.mark)


class Clients:
    """Each job notes its writes before it sends them, and their answers when they arrive."""

    def __init__(self, shop, server):
        self.shop, self.url, self.writes = shop, server.url, []
        self.uploading = threading.Lock()  # Erasing discards the uploads that are waiting.
        self.browser = server.sign_in("owner")
        self.device = {"Authorization": f"Bearer {shop.device().token}"}
        self.script = {"Authorization": f"Bearer {shop.token('owner')}"}

    def request(self, method, path, headers=(), expect=(200,), **options):
        with requests.Session() as session:
            session.trust_env, session.cookies = False, self.browser.cookies.copy()
            options |= {"headers": {**self.browser.headers, **dict(headers)}, "timeout": 60}
            response = session.request(method, self.url + path, allow_redirects=False, **options)
        assert response.status_code in expect, response.text
        return response

    def write(self, kind, send, where, mark, rows=1):
        self.writes.append(write := Write(kind, send, where, mark, rows))
        write.answer = send()
        return write.answer

    def _import(self, kind, cells, where, mark, rows):
        with self.uploading:
            sent = {"key": key(), "cells": cells}
            uploaded = self.request("POST", f"/imports?kind={kind}", data=sent, expect=[302])
            preview = uploaded.headers["Location"]
            seen = html(self.request("GET", preview)).select_one("[name=seen]")["value"]
            self.form(kind, f"{preview}/confirm", {"seen": seen}, where, mark, rows)

    def form(self, kind, path, fields, where, mark, rows=1):
        def send():
            return self.request("POST", path, data=fields, expect=[302]).headers["Location"]

        fields = {"key": key(), **fields}
        return self.write(kind, send, where, mark, rows)

    def import_(self):
        title = key()
        cells = "title,goods,color,size,quantity,total_price_cap,reference\n" + "".join(
            f"{title},724851306417,黑色,M,1,19.90,{title}-{row}\n" for row in range(ROWS)
        )
        self._import("purchases", cells, "task WHERE title = ?", title, ROWS)

    def sell(self):
        """A new product, and then its sales."""
        sku = key()
        cells = "sku,title,sold_variant,goods,color,size,unit_price_cap\n"
        cells += f"{sku},{sku},黑色;M,724851306417,黑色,M,19.90\n"
        with_source = "source JOIN product ON product.id = product_id WHERE title = ?"
        self._import("products", cells, with_source, sku, 1)
        cells = "reference,title,sku,sold_variant,quantity,sale_amount,ship_to\n" + "".join(
            f"{sku}-{row},{sku},{sku},黑色;M,1,59.00,王小明 13800138000 示例路1号\n"
            for row in range(ROWS)
        )
        self._import("sales", cells, "sale WHERE sku = ?", sku, ROWS)

    def close(self):
        """The marketplace's list pays and ships an order, which is refunded in part and erased."""
        unpaid = """SELECT o.id, order_number, reference FROM purchase_order o
            JOIN task ON task.id = task_row
            WHERE o.status = 'UNPAID' ORDER BY ship_to DESC LIMIT 1"""
        self.request("GET", "/orders")  # With no order to close, only this would notice the crash.
        with closing(database.db):
            found = database.rows(unpaid)
        for order, number, reference in found:
            parcel = f"YT{order}"
            cells = f"订单号,订单状态,快递公司,快递单号\n{number},已发货,圆通,{parcel}\n"
            self._import("orders", cells, "parcel WHERE tracking_number = ?", parcel, 1)
            filed = "parcel WHERE file_id > 0 AND tracking_number = ?"
            self.form("shipments", "/orders/shipments", {}, filed, parcel)
            version = html(self.request("GET", f"/orders/{order}")).select_one("[name=version]")
            refund = {"version": version["value"], "refunded": "5"}
            refunded = "purchase_order WHERE refunded = 500 AND id = ?"
            self.form("refund", f"/orders/{order}/refund", refund, refunded, order)
            erased = "task WHERE ship_to = '' AND reference = ?"
            with self.uploading:
                self.form("erase", "/erase", {"reference": reference}, erased, reference)

    def authorize(self):
        drafts = self.request("GET", "/tasks?status=DRAFT").text
        if not (chosen := re.findall('data-task-id="(.+?)"', drafts)[:BATCH]):
            return
        selection = [{"task_id": each, "expected_task_version": 1} for each in chosen]
        body = {"start_key": key(), "tasks": selection}
        self.write(
            "authorize",
            lambda: self.request("POST", "/tasks/start-purchases", json=body).json(),
            "task_authorization JOIN batch ON batch.id = batch_id WHERE start_key = ?",
            body["start_key"],
            rows=len(chosen),
        )

    def buy(self):
        def post(path, body, expect=(200,)):
            return self.request("POST", f"/device/{path}", self.device, expect, json=body)

        def claim():
            response = post("claims", {"claim_key": claim_key}, (200, 204))
            # The fence moves the lease's end, and the address may be erased.
            moving = {"lease_expires_at": None, "ship_to": None}
            return response.json() | moving if response.content else {}

        claim_key = key()
        if not (work := self.write("claim", claim, "replay WHERE key = ?", claim_key)):
            return
        attempt_id = work["attempt_id"]
        seen = {name: work[name] for name in ("goods_id", "color", "size", "quantity")}
        permissions = []

        def fence():
            body = {**seen, "total_price": "18.00"}
            answer = post(f"attempts/{attempt_id}/fence", body, (200, 409)).json()
            permissions.append(answer.get("code", "may submit"))
            assert set(permissions[1:]) <= {"already_fenced"}
            return "fenced"

        self.write("fence", fence, "attempt WHERE attempt_id = ? AND fenced_at > 0", attempt_id)
        order = {"outcome": "ordered", "order_number": attempt_id, "total_price": "18.00"}
        self.write(
            "result",
            lambda: post(f"attempts/{attempt_id}/result", order).json(),
            "purchase_order WHERE order_number = ?",
            attempt_id,
        )

    def put(self):
        self._put("task", scripts.purchase())
        self._put("command_task", scripts.command())

    def _put(self, table, document):
        path = f"{scripts.BASE}/tasks/{(task_id := key())}"

        def send():
            response = self.request("PUT", path, self.script, (201, 428), json=document)
            if response.status_code == 428:
                proof = {scripts.PROOF: scripts.read_proof(self.shop, response.json())}
                response = self.request("PUT", path, self.script | proof, [201], json=document)
            return response.json()

        self.write("put", send, f"{table} WHERE task_id = ?", task_id)


def until_cut_off(job):
    with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
        while True:
            job()


def crash(server, jobs, after_seconds):
    installation.close()  # So that the next server is the one to recover the database.
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(until_cut_off, job) for job in jobs]
        time.sleep(after_seconds)
        server.process.kill()
    for each in running:
        each.result()


def verify(writes):
    assert checking.faults() == []
    answered = [write for write in writes if write.answer]
    unanswered = [write for write in writes if write.answer is None]
    assert [write for write in answered if write.stored() != write.rows] == []
    assert [write for write in unanswered if write.stored() not in (0, write.rows)] == []
    tally = Counter(write.kind for write in answered)
    tally.update(f"cut off {'after' if w.stored() else 'before'} its commit" for w in unanswered)

    events = database.value("SELECT count(*) FROM audit_event")
    assert [write for write in answered if write.send() != write.answer] == []
    assert database.value("SELECT count(*) FROM audit_event") == events
    for write in unanswered:
        assert not write.send() or write.stored() == write.rows
    return tally


def test_a_killed_server_keeps_every_write_that_it_answered(new_shop, postgres_url, pytestconfig):
    profile = "standalone" if postgres_url else scripts.PROFILE  # PostgreSQL has no PUT.
    shop = new_shop(profile=profile, device_lease_seconds=3600, device_submit_seconds=3600)
    shop.person("owner")
    with serving(shop.environment) as server:
        clients = Clients(shop, server)
        jobs = [clients.import_, clients.sell, clients.authorize, clients.buy, clients.close]
        jobs += [] if postgres_url else [clients.put]
        for job in jobs:  # Once each, however slow the machine.
            job()
        server.process.kill()

    rounds, tally = pytestconfig.getoption("--crash-rounds"), Counter()
    for rounds_left in range(rounds, -1, -1):
        with serving(shop.environment) as server:
            shop.restart()
            clients.url, writes, clients.writes = server.url, clients.writes, []
            tally += verify(writes)
            if rounds_left:
                crash(server, [*jobs, clients.buy], random.uniform(0.05, 1))
    assert {"purchases", "products", "sales", "authorize", "claim", "fence"} <= tally.keys()
    assert {"result", "orders", "shipments", "refund", "erase"} <= tally.keys()
    print(f"{rounds} rounds: {dict(tally)}")


@pytest.mark.sqlite_only
def test_every_commit_is_flushed_to_the_disk(shop):
    full = 2
    assert (database.value("PRAGMA journal_mode"), database.value("PRAGMA synchronous")) == (
        "wal",
        full,
    )
