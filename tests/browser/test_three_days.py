"""Three days of a shop, driven through Chromium, with every cell, tap and page load counted."""

import random
import re
from collections import Counter, defaultdict
from itertools import count

import pytest
from playwright.sync_api import expect

from models import money
from models.maintenance import checking
from models.orders.tables import Order
from models.tasks import tasks
from tests.imports.samples import text
from tests.support.selling import export_of, sale
from tests.support.shop import ROOT

SALES_A_DAY, PRODUCTS = 120, 25
PHONE = {"viewport": {"width": 390, "height": 750}}
STEPS = ("Import", "Sources", "Authorize", "Buy", "Pay", "Ship", "Refunds")
MOVED, CHANGED_SUPPLIER, SOLD_OUT = "上海市别处路5号", 0, 7


class Hands:
    """Uses a page as a person does, and counts it under the shop's day and step."""

    def __init__(self, page, days):
        self.page, self.days = page, days
        page.on("load", lambda _: days.count("page loads"))
        # A page that answers a form ignores clicks for a moment, which is an animation.
        page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": 20})

    def tap(self, target, role="button", loads=True):
        if isinstance(target, str):
            target = self.page.get_by_role(role, name=target).first
        self.days.count("taps")
        if not loads:
            return target.click()
        with self.page.expect_event("load"):
            return target.click()

    def go(self, name):
        self.tap(self.page.locator("header").get_by_role("link", name=name, exact=True))

    def do(self, waiting):
        """Follow one of Today's lines, if it is there."""
        self.go("Today")
        if found := (line := self.page.locator(f"[data-waiting={waiting}]")).count():
            self.tap(line)
        return found

    def type(self, field, value):
        self.days.count("cells")
        field.fill(value)

    def upload(self, content):
        self.days.count("taps")
        self.page.set_input_files("#file", {"name": "x.csv", "mimeType": "", "buffer": content})
        self.tap("Preview the file")
        self.tap(self.page.locator(".bar .primary"))


class Days:
    def __init__(self, shop, open_page, clock):
        self.shop, self.open_page, self.clock = shop, open_page, clock
        self.counts, self.day, self.step = defaultdict(Counter), 0, ""
        self.chance, self.numbers = random.Random(16), count(10**14)
        self.sales, self.orders, self.sold_out = [], {}, None

    def begin(self):
        """Everyone has signed in, and the morning's customers have ordered."""
        self.clock.advance(86_400)
        self.day += 1
        self.desk = Hands(self.open_page(self.shop.person("owner"), "/overview"), self)
        people = [self.shop.person("buyer", name) for name in ("first", "second")]
        self.buyers = [Hands(self.open_page(each, "/buy", **PHONE), self) for each in people]
        self.sell()

    def count(self, what):
        self.counts[self.day, self.step][what] += 1

    def sell(self):
        for number in range(len(self.sales), len(self.sales) + SALES_A_DAY):
            product, quantity = number % PRODUCTS, self.chance.choice([1, 1, 1, 2])
            options = self.chance.choice(["黑色", "白色", "藏青"]), self.chance.choice("SML")
            own = {"title": f"款式{product:02} 棉衬衫", "listing": f"36000000000000{product:04}1"}
            own |= {"phone": f"1380000{number:04}", "amount": f"{59 * quantity}.00"}
            self.sales.append(sale(number, variant=";".join(options), quantity=quantity, **own))

    def import_sales(self):
        """The platform's export has yesterday's sales too."""
        self.step = "Import"
        self.desk.go("Import")
        self.desk.upload(export_of(*self.sales[-2 * SALES_A_DAY :]))
        self.step = "Sources"
        if not (rows := self.desk.page.locator("tr[data-product]").all()):
            return
        for row in rows if self.day == 1 else ():
            product = int(row.locator("a").inner_text()[2:4])
            self.desk.type(row.locator("[name^='goods@']"), f"7123456789{product:02}")
            self.desk.type(row.locator("[name^='unit_price_cap@']"), "25")
            if product % 3 == 0 and (black := row.locator("[name^='color:黑色']")).count():
                self.desk.type(black, "炫酷黑")
        self.desk.tap("Save the sources")

    def change_source(self, link):
        self.desk.type(self.desk.page.get_by_label("Goods", exact=True).first, link)
        self.desk.tap("Save the source")

    def change_supplier(self, product):
        self.step = "Sources"
        self.desk.go("Products")
        self.desk.tap(f"款式{product:02}", "link")
        self.change_source("https://detail.1688.com/offer/650000000001.html")

    def replace_what_is_sold_out(self):
        self.step = "Sources"
        assert self.desk.do("sources")
        self.desk.tap("Change the source", "link")
        self.change_source("https://item.taobao.com/item.htm?id=650000000002")

    def authorize(self):
        self.step, page = "Authorize", self.desk.page
        assert self.desk.do("ready")
        while ready := page.locator("[name=task]:enabled").count():
            self.desk.tap(page.locator("[data-select-all]"), loads=False)
            expect(page.locator("#summary")).to_contain_text(f"{ready} selected")
            first = page.locator("[name=task]").first.get_attribute("id")
            self.desk.tap(page.locator("#start-button"), loads=False)
            expect(page.locator(f"#{first}")).to_have_count(0)

    def buy(self):
        self.step, busy = "Buy", list(self.buyers)
        for buyer in busy:
            buyer.tap("Take the next task")
        while busy := [each for each in busy if each.page.locator(".in-hand").count()]:
            for buyer in busy:
                self.buy_one(buyer)

    def buy_one(self, buyer):
        page = buyer.page
        shown = page.locator(".in-hand").inner_text()
        if self.sold_out and self.sold_out in shown:
            return buyer.tap("Sold out")
        task = tasks.get(1, re.search("T[0-9]{6}", shown)[0])
        buyer.tap(page.locator("[data-copy]"), loads=False)
        self.count("taps")  # Open the product, which leads to the marketplace.
        buyer.type(page.locator("#total_price"), money.show(total := 2150 * task.quantity))
        buyer.tap(page.locator("form .primary").first)
        prefix = "270103-" if task.marketplace == "pinduoduo" else "4100"
        buyer.type(page.locator("#order_number"), number := f"{prefix}{next(self.numbers)}")
        self.orders[number] = (self.day, task, total)
        return buyer.tap(page.locator("form .primary").first)

    def pay(self):
        self.step = "Pay"
        assert self.desk.do("to_pay")
        for _ in self.buyers:
            self.desk.tap(self.desk.page.locator(".groups .primary").first)
        expect(self.desk.page.get_by_text("There is nothing to pay.")).to_be_visible()

    def ship(self):
        self.step, standing = (
            "Ship",
            {order.order_number for order in Order.select() if order.stands},
        )
        rows = [
            (number, "待收货", money.show(total), "中通快递", f"7{number[-12:]}")
            for number, (day, _, total) in self.orders.items()
            if day == self.day and number in standing
        ]
        self.desk.go("Orders")
        self.desk.tap("Import the marketplace's list", "link")
        self.desk.upload(text([("订单号", "订单状态", "实付金额", "快递公司", "快递单号"), *rows]))
        assert self.desk.do("to_file")
        with self.desk.page.expect_download():
            self.desk.tap("Make the shipments file", loads=False)

    def refund(self, reference):
        self.step = "Refunds"
        assert self.desk.do("warned")
        [number] = [n for n, (_, task, _) in self.orders.items() if task.reference == reference]
        self.desk.tap(number, "link")
        self.desk.tap("All was received")

    def as_table(self):
        cells = [
            [
                " / ".join(
                    str(self.counts[day, step][what]) for what in ("cells", "taps", "page loads")
                )
                for day in (1, 2, 3)
            ]
            for step in STEPS
        ]
        return "\n".join(
            f"| {step} | {' | '.join(row)} |" for step, row in zip(STEPS, cells, strict=True)
        )


@pytest.mark.slow
def test_each_sale_is_bought_once_and_the_money_adds_up(time_machine, shop, open_page):
    days = Days(shop, open_page, time_machine)
    days.begin()
    days.import_sales()
    days.authorize()
    days.buy()
    days.pay()
    days.ship()

    days.begin()
    days.change_supplier(CHANGED_SUPPLIER)
    days.import_sales()
    days.authorize()
    # By noon, one of yesterday's customers and three of today's have canceled, and one has moved.
    refunded, moved = days.sales[5], days.sales[-1]
    canceled = [refunded, *days.sales[-4:-1]]
    for row in canceled:
        row["status"] = "已关闭"
    moved["street"] = MOVED
    days.import_sales()
    days.authorize()
    days.sold_out = f"7123456789{SOLD_OUT:02}"
    days.buy()
    days.replace_what_is_sold_out()
    days.authorize()
    days.buy()
    days.pay()
    days.refund(refunded["reference"])
    days.ship()

    days.begin()
    days.import_sales()
    days.authorize()
    days.buy()
    days.pay()
    days.ship()

    bought = [task for _, task, _ in days.orders.values()]
    wanted = [row for row in days.sales if row is refunded or row not in canceled]
    assert sorted((task.reference, task.quantity) for task in bought) == sorted(
        (row["reference"], row["quantity"]) for row in wanted
    )
    assert [task.reference for task in bought if MOVED in task.ship_to] == [moved["reference"]]
    assert (Order.select().count(), checking.faults()) == (len(bought), [])

    sold = sum(5900 * row["quantity"] for row in days.sales if row not in canceled)
    spent, back = sum(total for *_, total in days.orders.values()), 2150 * refunded["quantity"]
    days.step = ""
    days.desk.go("Today")
    expect(days.desk.page.locator("#waiting")).to_contain_text("All done.")
    totals = [
        each.replace(",", "") for each in days.desk.page.locator("#totals dd").all_inner_texts()
    ]
    assert totals == [money.show(fen) for fen in (sold, spent, back, sold - spent + back)]

    assert days.counts[1, "Sources"]["cells"] < 100
    assert days.as_table() in (ROOT / "docs/counted.md").read_text(), days.as_table()
