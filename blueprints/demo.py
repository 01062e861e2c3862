"""`buygate demo`: a throwaway shop, filled through the real operations."""

import os
import random
import secrets
import sys
import tempfile
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from flask import Flask

from blueprints import serving
from models import clock, money
from models.access import authentication, credentials, signing_in, users
from models.access.actors import Actor, Role, Via, command_line
from models.buying import attempts, authorizing
from models.console import definitions, saving
from models.orders import orders, payments, results
from models.orders.details import OrderDetails
from models.orders.tables import OrderStatus
from models.tasks import drafts, fields
from models.tasks.tasks import Task

USERNAME = "demo"

# Title, colours, sizes, and the price of one in fen.
GOODS = (
    ("夏季法式碎花连衣裙 收腰显瘦", "杏色 雾霾蓝", "S M L", 59_90),
    ("纯棉圆领短袖T恤 情侣款", "白色 黑色 灰色", "M L XL", 19_90),
    ("高腰垂感阔腿裤 冰丝薄款", "黑色 卡其色", "M L 2XL", 35_80),
    ("316不锈钢保温杯 500ml", "奶油白 墨绿色", "无", 42_00),
    ("UPF50+ 连帽防晒衣", "浅紫色 米色", "M L", 49_50),
    ("免打孔厨房置物架", "黑色", "40cm 60cm", 26_80),
    ("低帮帆布鞋 经典款", "白色 藏青色", "37 38 39", 39_90),
    ("加厚抽绳垃圾袋 100只", "无", "中号 大号", 9_90),
)


def serve(create_app: Callable[[Path, Mapping[str, str]], Flask], port: int) -> None:
    # The real installation's settings, its database above all, must not reach the demo.
    environment = {"BUYGATE_PROFILE": "standalone-application-api"} if os.name == "posix" else {}
    with tempfile.TemporaryDirectory(prefix="buygate-demo-", ignore_cleanup_errors=True) as folder:
        app = create_app(Path(folder), environment)
        password = secrets.token_urlsafe(9)
        fill(password)
        greeting = f"Sign in with username {USERNAME} and password {password}"
        serving.serve(app, "127.0.0.1", port, f"{greeting}\nAll of it is deleted when you stop.")


def fill(password: str) -> None:
    """Make tasks in every state."""
    users.add(command_line(), _key(), USERNAME, password, Role.OWNER)
    secret = signing_in.sign_in(USERNAME, password, address="", mark="", browser="Sample data")
    owner = _actor(Via.SESSION, secret)
    device = _actor(Via.DEVICE, credentials.add_device(owner, _key(), "phone-1"))
    chance = random.Random(4)
    made = [drafts.create(owner, _key(), _sample(chance, number)) for number in range(28)]

    drafts.cancel(owner, _key(), {made[0].task_id: 1})
    for batch in (made[1:9], made[9:17]):
        authorizing.start(owner, _key(), {task.task_id: task.version for task in batch})
    for task, payment in zip(
        made[1:9], [OrderStatus.PAID] * 3 + [OrderStatus.LAPSED] + [None] * 4, strict=True
    ):
        _order(device, task)
        if payment:
            [order] = orders.of_task(task.id)
            payments.mark(owner, _key(), {str(order.id): order.version}, payment)
    unknown = results.NoOrder("unknown", "提交后页面卡住", None)
    results.report(device, _fenced(device, made[9]), unknown)
    results.report(device, _claimed(device), results.NoOrder("failed", "涨价了", 129_00))
    _fenced(device, made[11])
    _claimed(device)

    short_link = {"title": "珊瑚绒毛毯 双人", "goods": "https://p.pinduoduo.com/Ab3dE6gH"}
    drafts.create(
        owner, _key(), fields.parse_draft(short_link | {"color": "灰色", "quantity": "1"})
    )
    drafts.create(owner, _key(), _sample(chance, 28))
    if os.name == "posix":
        _define_command(owner)
    credentials.revoke_own(owner, owner.credential_id or 0)


def _define_command(owner: Actor) -> None:
    count = "import time\nfor n in range(1, 11):\n    print(n, flush=True)\n    time.sleep(1)"
    document = {
        "mutationId": _key(),
        "expectedRevision": None,
        "occurredAt": clock.rfc3339(clock.now()),
        "name": "示例：数到十",
        "description": "只打印十行。It only prints ten lines.",
        "kind": "command",
        "labels": {},
        "enabled": True,
        "spec": {"file": sys.executable, "args": ["-c", count], "timeoutSeconds": 60},
    }
    definition = definitions.parse(owner.project_id, "count", document)
    saving.from_command_line(command_line(username=USERNAME), definition)


def _key() -> str:
    return str(uuid.uuid4())


def _actor(via: Via, secret: str) -> Actor:
    identity = authentication.authenticate(via, secret)
    assert identity
    return identity.actor(identity.projects[0])


def _sample(chance: random.Random, number: int) -> fields.Draft:
    kind = chance.randrange(len(GOODS))
    title, colors, sizes, price = GOODS[kind]
    quantity = chance.choice((1, 1, 1, 2, 3))
    return fields.parse_draft(
        {
            "title": title,
            "goods": str(724_851_306_417 + kind * 30_571_193_063),
            "color": chance.choice(colors.split()),
            "size": chance.choice(sizes.split()),
            "quantity": str(quantity),
            "total_price_cap": money.show(price * quantity),
            "reference": f"SO-{20_481 + number}",
            "ship_to": "示例收货人\n示例省示例市示例路 1 号",
        }
    )


def _claimed(device: Actor) -> str:
    claimed = attempts.claim(device, _key())
    assert claimed
    return claimed.attempt.attempt_id


def _price(task: Task) -> money.Fen:
    return (task.total_price_cap or 0) - 1_00


def _fenced(device: Actor, task: Task) -> str:
    attempt_id = _claimed(device)
    seen = attempts.Checkout(task.goods_id, task.color, task.size, task.quantity or 0, _price(task))
    attempts.pass_fence(device, attempt_id, seen)
    return attempt_id


def _order(device: Actor, task: Task) -> None:
    pay_by = clock.now() + (30 + 20 * task.id) * clock.MINUTE
    stated = OrderDetails(f"260804-{123_456_789_012_345 + task.id}", _price(task), pay_by)
    results.report(device, _fenced(device, task), stated)
