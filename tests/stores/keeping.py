"""A shop with stores, taken through its day."""

from models.orders import orders
from models.tasks import tasks
from tests.support.forms import filled
from tests.support.shop import html, words

SALE = {
    "reference": "",
    "line": "",
    "store": "",
    "title": "衬衫",
    "sold_variant": "黑色 M",
    "quantity": 1,
    "sale_amount": "100",
    "sale_status": "待发货",
    "ship_to": "测试甲 13800000001 浙江省杭州市西湖区示例路1号",
    "ship_by": "",
    "note": "",
    "goods": "724851306417",
    "color": "黑色",
    "size": "M",
    "total_price_cap": "60",
}


class Keeper:
    def __init__(self, shop):
        self.shop, self.device = shop, shop.device()
        self.sign_in()

    def sign_in(self):
        self.owner = self.shop.person("owner")

    def sell(self, *sales, **shared):
        """Each is a reference, or what differs from `SALE`."""
        rows = [SALE | shared | (s if isinstance(s, dict) else {"reference": s}) for s in sales]
        names = [name for name in rows[0] if any(row[name] for row in rows)]
        lines = [",".join(names), *(",".join(str(row[n]) for n in names) for row in rows)]
        options = ("--as", "owner", "--kind", "sales")
        result = self.shop.command("import", "-", *options, input="\n".join(lines))
        assert result.exit_code == 0, result.output

    def set(self, number=1, **typed):
        url = f"/stores/{number}"
        return self.owner.post(url, filled(self.owner.get("/stores"), url, **typed))

    def tasks(self, reference):
        return tasks.select("task WHERE reference = ? ORDER BY task.id", reference)

    def task(self, reference):
        return self.tasks(reference)[-1]

    def order(self, task, price="50"):
        assert self.owner.start([task]).status_code == 200
        answer = self.device.ordered(self.device.fenced(), f"260804-{task.id:015}", price)
        assert answer.status_code == 200
        return orders.of_task(task.id)[-1]

    def buy(self, task, price="50"):
        order = self.order(task, price)
        form = {"order": f"{order.id}:{order.version}", "payment": "PAID"}
        assert self.owner.post("/orders/mark", form).status_code == 302
        return order

    def ship(self, task, number):
        form = {"carrier": "顺丰速运", "tracking_number": number}
        assert self.owner.post(f"/orders/{self.buy(task).id}/parcels", form).status_code == 302

    def today(self, **query):
        answer = self.owner.get("/overview", query)
        assert answer.status_code == 200
        return html(answer)

    def margin(self, **query):
        return words(self.today(**query).select("#totals dd")[-1])

    def check(self):
        checked = self.shop.command("check")
        assert checked.exit_code == 0, checked.output
