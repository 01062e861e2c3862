"""A shop's sales taken through its day, and what Today then says."""

from models.orders import orders, refunds
from models.tasks import tasks
from tests.support.shop import html, key, words

HEADINGS = (
    "reference,title,quantity,sale_amount,sale_status,goods,color,size,total_price_cap,sold_variant"
)


class Trader:
    def __init__(self, shop):
        self.shop, self.device = shop, shop.device()
        self.sign_in()

    def sign_in(self):
        self.owner = self.shop.person("owner")

    def sell(self, *sales, status="待发货"):
        """Each is a reference, a title and an amount."""
        rows = (
            f"{reference},{title},1,{amount},{status},7248513{ord(title)},黑色,M,99,黑色 M"
            for reference, title, amount in sales
        )
        options = ("--as", "owner", "--kind", "sales")
        result = self.shop.command("import", "-", *options, input="\n".join([HEADINGS, *rows]))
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
        order = self.order(reference)
        refunds.record(self.owner.actor(), key(), order.id, order.version, asked, received)

    def page(self, **query):
        answer = self.owner.get("/overview", query)
        assert answer.status_code == 200
        return html(answer)

    def rows(self, by, **query):
        """Margin, sales, spend, refunds; then the sales counted, not yet paid for, unpriced."""
        rows = self.page(**query).select(f"#by-{by} tbody tr")
        return {words(row.th): " ".join(map(words, row.select("td"))) for row in rows}

    def totals(self, **query):
        """Sales, spend, refunds and margin."""
        return " ".join(map(words, self.page(**query).select("#totals dd")))
