"""Three days of a shop, driven through Chromium, with every cell, tap and page load counted."""

import io
import random
import re
from collections import Counter, defaultdict
from itertools import count

import pytest
from openpyxl import load_workbook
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
STEPS = ("Import", "Sources", "Addresses", "Authorize", "Buy", "Pay", "Gifts", "Ship", "Refunds")
MOVED, CHANGED_SUPPLIER, SET, GIFT, SOLD_OUT = "上海市别处路5号", 0, 3, 4, 7
TIE = "799999999999"
MASKED, PLAIN = "抖音店", "快手店"
KUAISHOU = {
    "reference": "订单号",
    "status": "订单状态",
    "amount": "实付款",
    "quantity": "成交数量",
    "title": "商品名称",
    "variant": "商品规格",
    "sku": "SKU编码",
    "name": "收货人姓名",
    "phone": "收货人电话",
    "street": "收货地址",
    "subsidy": "主播补贴",
}


def export(store, sales):
    own = [row for row in sales if row["store"] == store]
    if store == PLAIN:
        return text([KUAISHOU.values(), *([row.get(name, "") for name in KUAISHOU] for row in own)])
    hidden = {"name": "测**", "street": "浙江省杭州市****"}
    return export_of(*(row | hidden | {"phone": f"138****{row['phone'][-4:]}"} for row in own))


def address(row):
    return f"{row['name']} {row['phone']} {row['street']}"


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

    def upload(self, *contents, new_store=None):
        self.days.count("taps")
        files = [{"name": "x.csv", "mimeType": "", "buffer": each} for each in contents]
        self.page.set_input_files("#file", files)
        self.tap("Preview the file")
        if new_store:
            if self.page.locator("#new_store").is_hidden():
                self.tap(self.page.locator("#of-store summary"), loads=False)
            self.type(self.page.locator("#new_store"), new_store)
            self.tap("Use this store")
        self.tap(self.page.locator(".bar .primary"))


class Days:
    def __init__(self, shop, open_page, clock):
        self.shop, self.open_page, self.clock = shop, open_page, clock
        self.counts, self.day, self.step = defaultdict(Counter), 0, ""
        self.chance, self.numbers = random.Random(16), count(10**14)
        self.sales, self.orders, self.sold_out = [], {}, None
        self.filed = []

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
            own |= {"sku": f"K{product:02}", "store": PLAIN if number % 3 else MASKED}
            if product == GIFT:
                own, options = own | {"title": f"款式{GIFT:02} 赠品贴纸", "amount": "0.00"}, ()
            self.sales.append(sale(number, variant=";".join(options), quantity=quantity, **own))

    def import_sales(self):
        """Each platform's export has yesterday's sales too."""
        self.step = "Import"
        files = {store: export(store, self.sales[-2 * SALES_A_DAY :]) for store in (MASKED, PLAIN)}
        if self.day == 1:
            for store, content in files.items():
                self.desk.go("Import")
                self.desk.upload(content, new_store=store)
        else:
            self.desk.go("Import")
            self.desk.upload(*files.values())
        self.give_sources()

    def give_sources(self):
        self.step = "Sources"
        if not (rows := self.desk.page.locator("tr[data-product]").all()):
            return
        for row in rows if self.day == 1 else ():
            if (product := int(row.locator("a").inner_text()[2:4])) == GIFT:
                self.desk.type(row.locator("[name^='units@']"), "0")
                continue
            self.desk.type(row.locator("[name^='goods@']"), f"7123456789{product:02}")
            self.desk.type(row.locator("[name^='unit_price_cap@']"), "25")
            if product % 3 == 0 and (black := row.locator("[name^='color:黑色']")).count():
                self.desk.type(black, "炫酷黑")
        self.desk.tap("Save the sources")

    def make_a_set(self):
        self.step, page = "Sources", self.desk.page
        self.desk.go("Products")
        self.desk.tap(f"款式{SET:02}", "link")
        self.desk.tap(page.locator("summary", has_text="Add a part"), loads=False)
        part = page.get_by_role("group", name="Add a part")
        for name, value in {"part": "领带", "goods": TIE, "unit_price_cap": "5"}.items():
            self.desk.type(part.locator(f"[name^='{name}@']"), value)
        self.desk.tap("Add the part")

    def paste_addresses(self):
        self.step, page = "Addresses", self.desk.page
        assert self.desk.do("addresses")
        by_reference = {row["reference"]: row for row in self.sales}
        while (shown := page.locator("#reference")).count():
            self.desk.tap(page.locator("[data-copy=reference]"), loads=False)
            self.desk.type(page.locator("#pasted:focus"), address(by_reference[shown.inner_text()]))
            self.desk.tap(page.locator("form .primary"))

    def change_source(self, link):
        self.desk.type(self.desk.page.get_by_label("Goods", exact=True).first, link)
        self.desk.tap("Save the source")
        expect(self.desk.page.get_by_text("Drafts wait for this wording.")).to_be_visible()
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
        total = (450 if task.goods_id == TIE else 2150) * task.quantity
        buyer.tap(page.locator("[data-copy]"), loads=False)
        self.count("taps")  # Open the product, which leads to the marketplace.
        buyer.type(page.locator("#total_price"), money.show(total))
        buyer.tap(page.locator("form .primary").first)
        prefix = "270103-" if task.marketplace == "pinduoduo" else "4100"
        buyer.type(page.locator("#order_number"), number := f"{prefix}{next(self.numbers)}")
        self.orders[number] = (self.day, task, total)
        return buyer.tap(page.locator("form .primary").first)

    def pay(self):
        self.step = "Pay"
        assert self.desk.do("to_pay")
        while (accounts := self.desk.page.locator(".groups .primary")).count():
            self.desk.tap(accounts.first)
        expect(self.desk.page.get_by_text("There is nothing to pay.")).to_be_visible()

    def send_gifts(self):
        self.step = "Gifts"
        assert self.desk.do("'alert.own_stock'")
        while (card := self.desk.page.locator("[data-alert=own_stock]").first).count():
            self.desk.type(card.get_by_role("textbox"), f"中通 8{str(next(self.numbers))[-12:]}")
            self.desk.tap(card.get_by_role("button", name="Save the parcel"))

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
        for store in (MASKED, PLAIN):
            with self.desk.page.expect_download() as download:
                self.desk.tap(f"{store}: Make the shipments file", loads=False)
            rows = load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values
            self.filed += [(store, row[0]) for row in rows][1:]

    def refund(self, reference):
        self.step = "Refunds"
        assert self.desk.do("'alert.canceled_after_order'")
        self.desk.tap("I asked the supplier for a refund")
        assert self.desk.do("refunds")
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
@pytest.mark.timeout(600)
def test_each_sale_is_bought_once_and_the_money_adds_up(time_machine, shop, open_page):
    days = Days(shop, open_page, time_machine)
    days.begin()
    days.import_sales()
    days.make_a_set()
    days.paste_addresses()
    days.authorize()
    days.buy()
    days.pay()
    days.send_gifts()
    days.ship()

    days.begin()
    days.change_supplier(CHANGED_SUPPLIER)
    days.import_sales()
    days.paste_addresses()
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
    days.send_gifts()
    days.ship()

    days.begin()
    days.import_sales()
    days.paste_addresses()
    days.authorize()
    days.buy()
    days.pay()
    days.send_gifts()
    days.ship()

    bought = [task for _, task, _ in days.orders.values()]
    wanted = [row for row in days.sales if row is refunded or row not in canceled]
    parts = {f"K{GIFT:02}": [], f"K{SET:02}": ["", "领带"]}
    assert sorted(
        (task.reference, task.part, task.quantity, task.ship_to.split()) for task in bought
    ) == sorted(
        (row["reference"], part, row["quantity"], address(row).split())
        for row in wanted
        for part in parts.get(row["sku"], [""])
    )
    assert sorted(days.filed) == sorted(
        (row["store"], row["reference"])
        for row in wanted
        for _ in parts.get(row["sku"]) or ["its one parcel"]
    )
    assert (Order.select().count(), checking.faults()) == (len(bought), [])

    sold = sum(round(float(row["amount"]) * 100) for row in days.sales if row not in canceled)
    spent, back = sum(total for *_, total in days.orders.values()), 2150 * refunded["quantity"]
    days.step = ""
    days.desk.go("Today")
    expect(days.desk.page.locator("#waiting")).to_contain_text("All done.")
    totals = [
        each.replace(",", "") for each in days.desk.page.locator("#totals dd").all_inner_texts()
    ]
    signed = [("", sold), ("−", spent), ("+", back), ("", sold - spent + back)]
    assert totals == [sign + money.show(fen) for sign, fen in signed]

    assert days.counts[1, "Sources"]["cells"] < 100
    for day in (1, 2, 3):
        today = days.sales[(day - 1) * SALES_A_DAY : day * SALES_A_DAY]
        hidden = sum(row["store"] == MASKED and row["sku"] != f"K{GIFT:02}" for row in today)
        counted = days.counts[day, "Addresses"]
        assert (counted["cells"], counted["taps"]) == (hidden, 2 * hidden + 2)  # Two lead there.
    assert days.as_table() in (ROOT / "docs/counted.md").read_text(), days.as_table()
