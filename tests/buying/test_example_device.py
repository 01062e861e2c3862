import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from docs.examples.device import Device, SimulatedShop, Trouble
from models.buying.tables import Attempt
from models.orders.tables import Order
from models.tasks import tasks
from tests.support.server import serving
from tests.support.shop import ROOT, insert


class Abandoned(BaseException):
    """The device lost power."""


class UnreliableShop(SimulatedShop):
    def __init__(self, chance):
        self.chance, self.orders = chance, []

    def check_out(self, task):
        roll = self.chance.random()
        if roll < 0.03:
            raise Abandoned
        if roll < 0.06:
            raise LookupError("sold out")
        return super().check_out(task) | ({"total_price": "999.00"} if roll < 0.09 else {})

    def submit(self, task):
        self.orders.append(task["task_id"])
        roll = self.chance.random()
        if roll < 0.06:
            raise Abandoned if roll < 0.03 else TimeoutError
        return super().submit(task)


class UnreliableDevice(Device):
    def __init__(self, server, token, seed):
        self.chance, self.permissions = random.Random(seed), []
        super().__init__(server, token, UnreliableShop(self.chance))

    def send(self, path, body):
        status, answer = super().send(path, body)
        assert status != 500
        if answer.get("may_submit"):
            self.permissions.append(path.split("/")[2])
        if self.chance.random() < 0.05:
            raise ConnectionResetError
        return status, answer

    def pause(self):
        pass


def test_the_example_runs_as_documented(shop, admin, device):
    made = admin.authorized(2)
    with serving(shop.environment) as server:
        printed = subprocess.check_output(
            [sys.executable, ROOT / "docs/examples/device.py", server.url],
            env=os.environ | {"DEVICE_TOKEN": device.token},
            timeout=60,
        )
    assert printed == b"Tasks attempted: 2\n"
    assert [shop.reread(task).status for task in made] == ["ORDERED"] * 2


def test_the_example_names_a_trouble_so_that_the_goods_are_tried_once(shop, admin, device):
    class Delisted(SimulatedShop):
        def check_out(self, task):
            raise Trouble("delisted")

    made = admin.authorized(2)
    with serving(shop.environment) as server:
        example = Device(server.url, device.token, Delisted())
        assert [example.buy_next(), example.buy_next()] == [True, False]
    assert [shop.reread(task).trouble for task in made] == ["delisted"] * 2


@pytest.mark.soak
def test_eight_unreliable_devices_drain_a_thousand_authorizations(new_shop):
    shop = new_shop(device_lease_seconds=3, device_submit_seconds=3)
    admin = shop.person("admin")
    for _ in range(10):
        admin.start(insert([{}] * 100))
    tokens = [shop.device(f"phone-{n}").token for n in range(8)]
    deadline = time.monotonic() + 300

    def under_way():
        return any(tasks.status_counts(1)[name] for name in ("PENDING", "CLAIMED", "SUBMITTING"))

    def work(device):
        while time.monotonic() < deadline:
            try:
                if not device.buy_next():
                    return
            except Abandoned:
                pass

    with serving(shop.environment) as server, ThreadPoolExecutor(8) as pool:
        devices = [UnreliableDevice(server.url, token, seed) for seed, token in enumerate(tokens)]
        while under_way():
            assert time.monotonic() < deadline
            list(pool.map(work, devices))
            time.sleep(0.5)

    attempts = {attempt.attempt_id: attempt for attempt in Attempt.select()}
    permitted = Counter(attempts[each].task_row for d in devices for each in d.permissions)
    really_ordered = Counter(task_id for d in devices for task_id in d.shop.orders)
    assert max(permitted.values()) == max(really_ordered.values()) == 1
    status = {task.task_id: task.status for task in tasks.select("task")}
    assert set(status.values()) == {"ORDERED", "NEEDS_REVIEW", "DRAFT"}
    assert {status[task_id] for task_id in really_ordered} == {"ORDERED", "NEEDS_REVIEW"}
    assert Order.select().count() == Counter(status.values())["ORDERED"] > 700
    assert {"lapsed", "silent", "unknown", "failed"} < {each.outcome for each in attempts.values()}
