"""The days of the demo's shop: import, authorize, buy, pay, ship."""

import random
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

from blueprints.demo import samples
from blueprints.demo.samples import GOODS, Sale
from models import clock, database
from models.access import authentication, credentials
from models.access.actors import Actor, Role, Via, command_line
from models.access.writing import write
from models.buying import attempts, authorizing, checkout
from models.imports import imports, planning
from models.imports.choices import Choices
from models.orders import orders, payments, refunds, results, shipments, shipping, tracking, waiting
from models.orders.details import OrderDetails
from models.orders.tables import Order, OrderStatus
from models.products.terms import Terms
from models.sales import drafts, stores
from models.sheets import files, output
from models.sources import listing, sources
from models.tasks import goods, tasks
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

_BY_TITLE = {each.title: each for each in GOODS}


def key() -> str:
    return str(uuid.uuid4())


class Trade:
    def __init__(self, sign_in: Callable[[], str]) -> None:
        self._sign_in, self._chance, self._numbers = sign_in, random.Random(4), count(1)
        self._phones = [
            _actor(Via.DEVICE, credentials.add_device(command_line(), key(), name))
            for name in ("phone-1", "phone-2")
        ]
        self._sold: list[Sale] = []

    @contextmanager
    def at(self, now: clock.Instant) -> Iterator[None]:
        """With the clock stopped at `now`, and the owner signed in. One transaction is quicker."""
        with patch.object(clock, "now", lambda: now), database.locked():
            self.owner = _actor(Via.SESSION, self._sign_in())
            yield
            credentials.revoke_own(self.owner, self.owner.credential_id or 0)

    def whole_day(self) -> None:
        self._ship(leaving=0)
        bought = [self._buy() for _ in self._authorize(self._sell(self._chance.randint(12, 26)))]
        self._mark(bought, OrderStatus.PAID)
        if self._chance.random() < 0.4:
            self._refund(self._chance.choice(bought), 5_00, 5_00)
            self._import("sales", [self._sold[0] | {"customer_refunded": "5.00"}])

    def morning(self) -> None:
        """Leaves tasks in every state, and something for each line of Today."""
        latest = self._ship(leaving=2)
        self._refund(latest[-1], latest[-1].total_price, 0)
        self._import("sales", [self._sold[-2] | {"sale_status": "已取消"}])
        made = self._sell(22)
        drafts.cancel(self.owner, key(), {made[0].task_id: made[0].version})
        self._authorize(made[1:16])
        bought = [self._buy() for _ in range(8)]
        self._mark(bought[:3], OrderStatus.PAID)
        self._mark(bought[3:4], OrderStatus.LAPSED)
        results.report(*self._fenced()[:2], results.NoOrder("unknown", "提交后页面卡住", None))
        self._fenced()
        self._claimed()
        results.report(*self._claimed()[:2], results.NoOrder("failed", "已下架", None, "delisted"))
        new = [samples.sale(self._chance, next(self._numbers), samples.NEW_GOODS) for _ in range(2)]
        self._import("sales", [*new, new[-1]])
        stray = {"order_number": samples.order_number(goods.PINDUODUO, 0), "total_price": "88.00"}
        self._import("orders", [stray | {"order_status": "待付款"}])

    def _import(self, kind: str, rows: Sequence[Sale]) -> int:
        content = b"".join(output.as_csv([*rows[0]], [[*row.values()] for row in rows]))
        plan = planning.plan(self.owner.project_id, files.read(content), Choices(kind=kind))
        name = f"{kind}-{clock.rfc3339(clock.now())[:10]}.csv"
        record, _ = imports.run(
            self.owner, imports.replay_of(key(), ""), name, plan, skip_invalid=False
        )
        return int(record.id)

    def _sell(self, many: int) -> list[Task]:
        self._sold = [samples.sale(self._chance, next(self._numbers)) for _ in range(many)]
        import_id = self._import("sales", self._sold)
        taught = {}
        for entry in listing.waiting(self.owner.project_id):
            its = _BY_TITLE[entry.product.title]
            source = Terms(its.marketplace, samples.goods_id(its), unit_price_cap=its.costs + 2_00)
            worded = {v.id: source._replace(color=v.color, size=v.size) for v in entry.variants}
            taught[entry] = {"": worded}
        with write(self.owner, Role.CLERK) as tx:
            sources.teach(tx, "source.saved", taught)
        imported = tasks.where(self.owner.project_id, TaskRow.import_id == import_id)
        return tasks.read(imported.order_by(TaskRow.id))

    def _authorize(self, ready: Sequence[Task]) -> Sequence[Task]:
        authorizing.start(self.owner, key(), {task.task_id: task.version for task in ready})
        return ready

    def _claimed(self) -> tuple[Actor, str, Task]:
        phone = self._chance.choice(self._phones)
        claimed = attempts.claim(phone, key(), [*goods.MARKETPLACES])
        assert claimed
        return phone, claimed.attempt.attempt_id, claimed.task

    def _fenced(self) -> tuple[Actor, str, Task]:
        phone, attempt_id, task = self._claimed()
        seen = checkout.Checkout(
            task.goods_id, task.color, task.size, task.quantity or 0, _price(task)
        )
        attempts.pass_fence(phone, attempt_id, seen)
        return phone, attempt_id, task

    def _buy(self) -> Order:
        phone, attempt_id, task = self._fenced()
        number = samples.order_number(task.marketplace, task.id)
        results.report(
            phone, attempt_id, OrderDetails(number, _price(task), clock.now() + 6 * clock.HOUR)
        )
        return orders.of_task(task.id)[0]

    def _mark(self, some: Sequence[Order], payment: OrderStatus) -> None:
        payments.mark(self.owner, key(), {str(each.id): each.version for each in some}, payment)

    def _refund(self, order: Order, asked: int, received: int) -> None:
        version = orders.get(order.project_id, order.id).version
        refunds.record(self.owner, key(), order.id, version, asked, received)

    def _ship(self, leaving: int) -> list[Order]:
        """Record parcels for all but a few of the paid orders, and return those that got one."""
        project_id = self.owner.project_id
        for store in stores.every(project_id):
            if waiting.to_file(project_id, store).exists():
                shipments.make(self.owner, key(), store)
        sent = list(waiting.where(project_id, waiting.TO_SHIP).order_by(Order.id))[leaving:]
        for order in sent:
            carrier, prefix = self._chance.choice([*samples.CARRIERS.items()])
            parcel = tracking.Tracking(carrier, f"{prefix}{1_234_567_000 + order.id}")
            shipping.add_parcel(self.owner, key(), order.id, parcel)
        return sent


def _actor(via: Via, secret: str) -> Actor:
    identity = authentication.authenticate(via, secret)
    assert identity
    return identity.actor(identity.projects[0])


def _price(task: Task) -> int:
    return _BY_TITLE[task.title].costs * (task.quantity or 0)
