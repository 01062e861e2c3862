"""A shop's sales taken through its day, and what Today then says."""

import io

from openpyxl import load_workbook

from models import money
from models.orders import orders
from models.tasks import tasks
from tests.orders.desk import press
from tests.support.shop import html, words

SALE = {
    "quantity": "1",
    "color": "黑色",
    "size": "M",
    "total_price_cap": "99",
    "sold_variant": "黑色 M",
    "ship_to": "测试甲 13800000001 浙江省杭州市示例路1号",
}


class Trader:
    def __init__(self, shop):
        self.shop, self.device = shop, shop.device()
        self.sign_in()

    def sign_in(self):
        self.owner = self.shop.person("owner")

    def sell(self, *sales, status="待发货", **columns):
        """Each is a reference, a title and an amount."""
        columns = SALE | columns
        headings = ",".join(("reference,title,sale_amount,sale_status,goods", *columns))
        rows = (
            ",".join(
                (f"{reference},{title},{amount},{status},7248513{ord(title)}", *columns.values())
            )
            for reference, title, amount in sales
        )
        options = ("--as", "owner", "--kind", "sales")
        result = self.shop.command("import", "-", *options, input="\n".join([headings, *rows]))
        assert result.exit_code == 0, result.output

    def task(self, reference):
        return tasks.select("task WHERE reference = ? ORDER BY task.id DESC", reference)[0]

    def order(self, reference):
        return orders.of_task(self.task(reference).id)[-1]

    def buy(self, reference, price, payment="PAID"):
        assert self.owner.start([self.task(reference)]).status_code == 200
        number = f"260804-{self.task(reference).id:015}"
        assert self.device.ordered(self.device.fenced(), number, price).status_code == 200
        if payment:
            self.mark(reference, payment)

    def mark(self, reference, payment):
        order = self.order(reference)
        form = {"order": f"{order.id}:{order.version}", "payment": payment}
        assert self.owner.post("/orders/mark", form).status_code == 302

    def refund(self, reference, asked, received):
        typed = {"refund_asked": money.show(asked), "refunded": money.show(received)}
        page = self.owner.get(f"/orders/{self.order(reference).id}")
        assert press(self.owner, page, "Save the refund", **typed).status_code == 200

    def ship(self, reference, number):
        """Returns the rows of the shipments file that is made next, if one can be."""
        page = self.owner.get(f"/orders/{self.order(reference).id}")
        press(self.owner, page, "Add the parcel", carrier="中通", tracking_number=number)
        return self.file()

    def file(self):
        page = self.owner.get("/orders", {"tab": "ship"})
        if "Make the shipments file" not in page.text:
            return []
        made = press(self.owner, page, "Make the shipments file")
        download = self.owner.get(made.headers["Refresh"].partition("url=")[2])
        return [(row[0], row[3]) for row in load_workbook(io.BytesIO(download.data)).active.values][
            1:
        ]

    def press(self, reference, button, **typed):
        """On the page of the sale's newest task."""
        page = self.owner.get(f"/tasks/{self.task(reference).task_id}")
        return press(self.owner, page, button, **typed)

    def to_do(self):
        links = self.page().select("[data-waiting]")
        return {link["data-waiting"]: int(words(link.b)) for link in links}

    def page(self, **query):
        answer = self.owner.get("/overview", query)
        assert answer.status_code == 200
        return html(answer)

    def rows(self, by, **query):
        """Margin, sales, customers' refunds, fees, cost and suppliers' refunds; then how many
        sales there are, how many are not yet ordered, and how many have no amount."""
        rows = self.page(**query).select(f"#by-{by} tbody tr")
        return {words(row.th): " ".join(map(words, row.select("td"))) for row in rows}

    def totals(self, **query):
        """The tiles, of which the last is the margin."""
        return " ".join(map(words, self.page(**query).select("#totals dd")))
