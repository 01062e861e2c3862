"""What people, devices and commands do to a running shop, each step timed under a label."""

import json
from copy import copy
from uuid import uuid4

from tests.benchmarks import dataset, released
from tests.benchmarks.client import Times, as_filled, require

GOODS = {"goods_id": "724851306417", "color": "黑色", "size": "M", "quantity": 1}


def key():
    return str(uuid4())


def cells(*rows):
    return "\n".join("\t".join(map(str, row)) for row in rows)


def file_of(server, text):
    path = server.folder.with_name("rows.csv")
    path.write_text(text, encoding="utf-8")
    return path


class Day:
    def __init__(self, server, times, seed):
        self.server, self.client, self.times, self.seed = server, server.client, times, seed
        self.csrf_token = server.token("/tasks")
        self.device = server.command("device", "add", "bench")
        self.api_token = server.command("token", "create", "admin")

    def twin(self):
        """One with a connection and times of its own, for another thread."""
        other = copy(self)
        other.client, other.times = self.client.twin(), Times()
        return other

    def get(self, label, url, headers=()):
        with self.times.of(label):
            return self.client.send(url, headers=headers)

    def post(self, label, url, fields, headers=(), expect=200):
        form = {"csrf_token": self.csrf_token, **fields}
        with self.times.of(label):
            return self.client.send(url, form, expect, headers=headers)

    def submit(self, label, page, action, **typed):
        url, fields = as_filled(page, f'[method=post][action*="{action}"]')
        return self.post(label, url, fields | typed, expect=302)

    def json(self, label, method, url, token, body, headers=(), expect=200):
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            **dict(headers),
        }
        with self.times.of(label):
            text = self.client.send(
                url, None, expect, headers=headers, method=method, body=json.dumps(body)
            )
        return json.loads(text)

    def run(self, label, *arguments):
        with self.times.of(label):
            return self.server.command(*arguments)

    def buy(self):
        """A device's turn. It returns the order's number."""
        work = self.json("claim", "POST", "/device/claims", self.device, {"claim_key": key()})
        attempt = f"/device/attempts/{work['attempt_id']}"
        total = {"total_price": work["total_price_cap"]}
        seen = {name: work[name] for name in GOODS} | total
        self.json("fence", "POST", f"{attempt}/fence", self.device, seen)
        number = f"260804-{uuid4().int % 10**15:015}"
        order = {"outcome": "ordered", "order_number": number} | total
        self.json("result", "POST", f"{attempt}/result", self.device, order)
        return number

    def paste(self, label, text, url="/imports"):
        """The import flow, from pasted cells to their confirmation."""
        preview = self.post(
            f"{label}: paste", url, {"key": key(), "_once": key(), "cells": text}, expect=302
        )
        page = self.get(f"{label}: preview", preview)
        confirm = preview.partition("?")[0] + "/confirm"
        _, fields = as_filled(page, ":has([name=seen])")
        after = self.post(f"{label}: import", confirm, fields, expect=302)
        require("/uploads/" not in after, f"{label}: nothing was imported")

    def purchases(self, count):
        """Rows that no earlier import has had."""
        self.prefix = uuid4().hex[:8]
        rows = (
            [
                f"{self.prefix}-{number}",
                *rest[:6],
                released.ship_to(int(self.prefix, 16) + int(number)),
            ]
            for number, *rest in dataset.tasks(count, self.seed)
        )
        return cells(["reference", *dataset.COLUMNS[1:7], "ship_to"], *rows)
