"""Making orders, and using the pages of Orders as a browser without scripts does."""

from functools import cache

from models.orders import orders
from models.orders.tables import Order
from models.sales import stopping
from tests.support.shop import html, key, words


def number(n):
    return f"260804-{n:015}"


def fields(form):
    """What a browser would send of a form, as it stands."""
    sent = {}
    for each in form.select("input[name]:not([type=checkbox], [type=file]), [checked]"):
        sent.setdefault(each["name"], []).append(each.get("value", "on"))
    for select in form.select("select"):
        sent[select["name"]] = (select.select_one("[selected]") or select.option)["value"]
    return sent


def press(browser, page, button, nth=0, **typed):
    """Press the button that has these words, and follow where it leads."""
    found = [each for each in html(page).select("button") if button in words(each)][nth]
    form = found.find_parent("form")
    own = {found["name"]: found.get("value", "")} if found.get("name") else {}
    action = found.get("formaction", form["action"])
    return browser.post(action, fields(form) | own | typed, follow=True)


def said(page):
    return " ".join(words(each) for each in html(page).select(".banner"))


def paste(browser, kind, *lines):
    """Import rows of cells with commas between them, through the preview."""
    cells = "\n".join(lines).replace(",", "\t")
    done = press(
        browser, browser.post(f"/imports?kind={kind}", {"cells": cells}, follow=True), "Import"
    )
    assert done.status_code == 200, words(html(done).main)
    return done


def asked(browser):
    """The open alerts, each as its code and its task."""
    cards = html(browser.get("/alerts")).select("[data-alert]")
    return [(card["data-alert"], card.get("data-task-id")) for card in cards]


def answer(browser, button, value=None):
    """Answer the first alert that offers this."""
    page = browser.get("/alerts")
    typed = {each["name"]: value for each in html(page).select("[name^='value:']") if value}
    return press(browser, page, button, **typed)


class Desk:
    def __init__(self, shop, admin):
        self.shop, self.admin, self.device = shop, admin, cache(shop.device)

    def order(self, n, total="18.00", buyer="phone", pay_by=None, **typed):
        self.admin.authorized(**{"reference": f"SO-{n}", **typed})
        device = self.device(buyer)
        device.ordered(device.fenced(), number(n), total, pay_by=pay_by)
        return Order.select().order_by(Order.id.desc()).first()

    def paid(self, n, *details, **typed):
        self.mark("PAID", order := self.order(n, *details, **typed))
        return self.reread(order)

    def under_review(self, n, seen="18.00"):
        [task] = self.admin.authorized(reference=f"SO-{n}")
        work = self.device("phone").claim().json
        self.device("phone").fence(work, total_price=seen)
        self.device("phone").report(work, "unknown", reason="卡住了")
        return task

    def cancel_sales(self, *some):
        stopping.stop(self.admin.actor(), key(), [order.task.task_id for order in some])

    def reread(self, order):
        return orders.get(1, order.id)

    def tick(self, order):
        return f"{order.id}:{self.reread(order).version}"

    def mark(self, payment, *some):
        form = {"order": [self.tick(order) for order in some], "payment": payment}
        return self.admin.post("/orders/mark", form, follow=True)

    def status(self, order):
        """Of its task."""
        return self.reread(order).task.status

    def tab(self, name, **query):
        return self.admin.get("/orders", {"tab": name, **query})

    def page(self, order):
        return self.admin.get(f"/orders/{order.id}")

    def row(self, order, tab="all"):
        link = html(self.tab(tab)).select_one(f"a[href='/orders/{order.id}']")
        return words(link.find_parent("tr"))

    def alerts(self, order):
        return [code for code, task_id in asked(self.admin) if task_id == order.task.task_id]

    def counts(self):
        return [int(count.text) for count in html(self.tab("all")).select(".counts b")]

    def bring(self, *lines, who="admin", options=()):
        """Import a list of orders, and return what the command printed."""
        done = self.shop.command(
            "order", "import", "-", "--as", who, *options, input="\n".join(lines)
        )
        assert done.exit_code == 0, done.output
        return done.output

    def orders_and_tasks(self):
        """Without what each list said and when, which a list that does nothing still adds to."""
        kept = ("parcel", "alert", "unknown_order", "task", "task_change")
        found = {table: rows for table, rows in self.shop.contents().items() if table in kept}
        every = Order.select().order_by(Order.id).dicts()
        return found | {"orders": [order | {"statement": ""} for order in every]}
