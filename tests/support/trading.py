"""A shop's day through its pages: files come in, questions are answered, and things are bought."""

from itertools import count
from typing import NamedTuple

from models import clock, database, installation
from tests.imports.samples import Preview, text
from tests.support.forms import filled
from tests.support.selling import SALES, every, form_of, give_sources, sale
from tests.support.shop import html

_FURTHER = {"note": "买家留言", "memo": "商家备注", "after": "售后状态", "paid": "支付完成时间"}


class Bought(NamedTuple):
    goods_id: str
    color: str
    size: str
    quantity: int
    ship_to: str
    note: str


class Trade:
    def __init__(self, shop, time_machine):
        self.shop, self.clock = shop, time_machine
        self.admin, self.clerk, self.device = *map(shop.person, ("admin", "clerk")), shop.device()
        self._numbers = count(123456789012001)

    def export(self, *rows, dated=True):
        """A file as of now. Another customer, served long since, gives it its time."""
        self.clock.advance(120)
        paid = clock.local(self.clock.now, installation.current().settings.timezone)
        rows += (sale(next(self._numbers) % 1000 + 9000, status="已发货", paid=paid),) * dated
        names = SALES | _FURTHER
        return text([names.values(), *([row.get(name, "") for name in names] for row in rows)])

    def take(self, *files):
        """Import them in turn. Returns what the last preview said of its first row."""
        for content in files:
            preview = Preview.of(self.clerk, content)
            done = preview.confirm(follow=False)
            assert done.status_code == 302, preview.says()
        return preview.rows().get(2)

    def take_products(self, *rows):
        preview = Preview.of(self.clerk, text(rows))
        preview.choose({"kind": "products"})
        assert preview.confirm(follow=False).status_code == 302, preview.says()

    def hear(self, *rows, dated=True):
        return self.take(self.export(*rows, dated=dated))

    def source(self, **typed):
        """New products get these terms, and a new colour or size the wording that is offered."""
        if html(self.clerk.get("/products")).select("tr[data-product]"):
            known = any(task.goods_id for task in every()) and not typed
            done = (
                self.clerk.post("/products", form_of(self.clerk.get("/products"), "/products"))
                if known
                else give_sources(self.clerk, **typed)
            )
            assert done.status_code == 302, done.text

    def edit(self, task, **typed):
        url = f"/tasks/{task.task_id}/edit"
        done = self.clerk.post(url, filled(self.clerk.get(url), url, remember=None, **typed))
        assert done.status_code == 302, done.text

    def copy(self, task):
        page = self.clerk.get(f"/tasks/new?copy={task.task_id}")
        return self.clerk.post("/tasks", filled(page, "/tasks", another=None))

    def questions(self):
        return html(self.admin.get("/alerts")).select("[data-alert]")

    def asked(self):
        return [each["data-alert"] for each in self.questions()]

    def answer(self, given, value=None):
        """Press that button on the first question that has it."""
        button = f"button[value={given}]"
        forms = [each.form for each in self.questions() if each.select(button)]
        assert forms, f"none of {self.asked()} offers {given}"
        sent = {each["name"]: each.get("value", "") for each in forms[0].select("input")}
        sent |= {s["name"]: s.select_one("[selected]")["value"] for s in forms[0].select("select")}
        sent |= {f"value:{sent['alert']}": value} if value else {}
        done = self.admin.post("/alerts", sent | {"answer": given})
        assert done.status_code == 302, done.text

    def sold(self):
        """In fen, as the reports count it."""
        return database.value("SELECT coalesce(sum(amount), 0) FROM sale WHERE counts")

    def authorize(self):
        """Every draft is tried, so it is the gate that decides."""
        for task in every():
            if task.status == "DRAFT":
                assert self.admin.start([task]).status_code == (422 if task.blocked else 200)

    def buy(self):
        """Order all that can be bought, and return what the buyer was told to get."""
        self.authorize()
        bought = []
        while (claimed := self.device.claim()).status_code == 200:
            work = claimed.json
            assert self.device.fence(work).status_code == 200
            assert (
                self.device.ordered(work, f"260804-{next(self._numbers)}", "1").status_code == 200
            )
            bought.append(Bought(*(work[name] or "" for name in Bought._fields)))
        return bought
