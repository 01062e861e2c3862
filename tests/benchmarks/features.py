"""Times each feature through the interface that people use: a real server, or a real command."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from urllib.parse import urlencode
from uuid import uuid4

import dataset
import measure

from tests.benchmarks import loading, target

FRAGMENT = {"HX-Request": "true", "HX-Request-Type": "partial"}
PAGES = "/tasks /tasks/T000_500 /drafts /imports /batches /batches/1 /buy /orders /overview /audit"
GOODS = {"goods_id": "724851306417", "color": "黑色", "size": "M", "quantity": 1}
# Besides the data set's own: in nearly every row, only in orders, and common but seldom together.
KEYWORDS = ("t", "-", "0", "羊绒", "女装 家用", "新款 纯棉 连衣裙")
STATUSES = ("", "DRAFT", "PENDING", "ORDERED", "FAILED", "CANCELED", "NEEDS_REVIEW")
DAYS = (("", ""), ("2025-06-01", "2025-07-31"), ("", "2025-12-31"), ("2026-05-01", ""))


def time_each(source, seed, rounds):
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        folder = shutil.copytree(target.loaded(source), Path(scratch, "data"))
        server = target.Buygate(source, folder, profile="standalone-application-api")
        with measure.running(server):
            day = Day(server, seed)
            day.sweep_filters()
            for _ in range(rounds):
                day.read()
                day.authorize()
                day.buy()
                day.put()
            for _ in range(3):
                day.spreadsheets()
    print(f"{server.last_row:,} tasks, median ms")
    for label, samples in day.times.items():
        print(f"{label:60}{statistics.median(samples):10.1f}")
    print(flush=True)


class Day:
    def __init__(self, server, seed):
        self.server, self.seed, self.times = server, seed, defaultdict(list)
        self.csrf_token = server.token("/tasks")
        self.device = self.command("device", "add", "bench")
        self.api_token = self.command("token", "create", "admin")

    @contextmanager
    def timed(self, label):
        start = time.perf_counter()
        yield
        self.times[label].append((time.perf_counter() - start) * 1000)

    def send(self, label, method, url, body=None, headers=(), expect=200):
        client = self.server.client
        cookies = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
        with self.timed(label):
            client.connection.request(method, url, body, {"Cookie": cookies, **dict(headers)})
            answer = client.connection.getresponse()
            content = answer.read().decode()
        measure.require(answer.status == expect, f"{url}: {answer.status} {content[:300]}")
        return answer.getheader("Location", content)

    def form(self, label, url, fields, headers=(), expect=200):
        body = urlencode({"csrf_token": self.csrf_token, **fields}, doseq=True)
        headers = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        return self.send(label, "POST", url, body, headers, expect)

    def json(self, label, method, url, token, body, headers=(), expect=200):
        headers = {"Authorization": f"Bearer {token}", **dict(headers)}
        headers["Content-Type"] = "application/json"
        return json.loads(self.send(label, method, url, json.dumps(body), headers, expect))

    def command(self, *arguments):
        environment = os.environ | target.SETTINGS | {"BUYGATE_DATA": str(self.server.folder)}
        run = [sys.executable, target.ROOT / "app.py", *arguments]
        done = subprocess.run(run, env=environment, capture_output=True, text=True, check=True)
        self.server.client.connection.close()  # The server may have timed it out meanwhile.
        return done.stdout.strip()

    def sweep_filters(self):
        keywords = ("", *dataset.probes(self.seed).values(), *KEYWORDS)
        for _, keyword, status, (first, last) in product(range(3), keywords, STATUSES, DAYS):
            query = {"keyword": keyword, "status": status}
            query |= {"created_from": first, "created_to": last}
            self.send(" ".join(filter(None, query.values())), "GET", f"/tasks?{urlencode(query)}")
        slowest = max(self.times, key=lambda label: statistics.median(self.times[label]))
        label = f"slowest of {len(self.times)} filters: {slowest}"
        self.times = defaultdict(list, {label: self.times[slowest]})

    def read(self):
        for url in PAGES.split():
            self.send(f"GET {url}", "GET", url)
        number = loading.order_number(500)
        self.send("search for a whole order number", "GET", f"/tasks?keyword={number}")
        url = "/tasks?" + urlencode({"keyword": "新款"})
        self.send("search, as a fragment", "GET", url, headers=FRAGMENT)

    def authorize(self):
        draft = GOODS | {"goods": GOODS["goods_id"], "total_price_cap": "19.90"}
        for _ in range(100):
            self.form("create a draft", "/tasks", draft | {"create_key": uuid4()}, expect=302)
        page = self.send("GET /tasks, 100 drafts", "GET", "/tasks?per_page=100")
        ticks = {"task": re.findall('name="task" value="([^"]+)"', page)}
        self.form("summary of 100", "/selection", ticks, FRAGMENT)
        start = ticks | {"start_key": uuid4()}
        self.form("authorize 100, with the new table", "/tasks/start-purchases", start, FRAGMENT)

    def buy(self):
        work = self.json("claim", "POST", "/device/claims", self.device, {"claim_key": key()})
        attempt = f"/device/attempts/{work['attempt_id']}"
        total = {"total_price": work["total_price_cap"]}
        seen = {name: work[name] for name in GOODS} | total
        self.json("fence", "POST", f"{attempt}/fence", self.device, seen)
        order = {"outcome": "ordered", "order_number": key()} | total
        self.json("result", "POST", f"{attempt}/result", self.device, order)

    def put(self):
        request = ("PUT", f"/api/v3/projects/default/tasks/{key()}", self.api_token)
        task = {"mutationId": key(), "expectedRevision": None, "enabled": True, "name": "裙"}
        task |= {"occurredAt": "2026-08-04T09:30:00Z", "kind": "purchase"}
        task["spec"] = GOODS | {"total_price_cap": "19.90"}
        ticket = self.json("PUT, asking for a proof", *request, task, expect=428)
        proof = self.server.folder / "console-presence" / ticket["proofFileName"]
        headers = {"X-Local-Presence-Proof": proof.read_text().strip()}
        self.json("PUT, with the proof", *request, task, headers, expect=201)

    def spreadsheets(self):
        pasted = {"key": key(), "cells": self.cells(300)}
        preview = self.form("paste 300 rows", "/imports", pasted, expect=302)
        page = self.send("preview them", "GET", preview)
        seen = {"key": key(), "seen": re.search('name="seen" value="([^"]+)"', page)[1]}
        self.form("import them", f"{preview}/confirm", seen, expect=302)

        file = self.server.folder.with_name("rows.csv")
        file.write_text(self.cells(10_000), encoding="utf-8")
        with self.timed("buygate import, 10,000 rows"):
            self.command("import", file, "--as", "admin")
        for workbook in (file.with_name("out.csv"), file.with_name("out.xlsx")):
            with self.timed(f"buygate export, those rows as {workbook.suffix}"):
                self.command("export", workbook, "--keyword", self.prefix)
        with self.timed("buygate user list"):
            self.command("user", "list")

    def cells(self, count):
        """Rows that no earlier import has had."""
        self.prefix = uuid4().hex[:8]
        rows = (
            ",".join([f"{self.prefix}-{row[0]}", *row[1:7]])
            for row in dataset.tasks(count, self.seed)
        )
        return "\n".join([",".join(["reference", *dataset.COLUMNS[1:7]]), *rows])


def key():
    return str(uuid4())
