"""Finding every form of the URL map in a full shop."""

import sqlite3
from urllib.parse import urlsplit

from blueprints.web import gate
from models import database
from models.database import db
from tests.support.crawling import crawl
from tests.support.everything import hidden_and_too_dear
from tests.support.forms import SHEET, Form, filled
from tests.support.shop import COMPLETE, html

FIELDS = "textarea, input:not([type=hidden])"
DOUBTFUL = "订单号,商品名称,规格,数量\n" + "SO-S-2,碗,白色,1\n" * 2
SALES = "订单号,商家编码,商品名称,规格,数量\nSO-S-1,CUP-1,杯子,白色,1\n"


def endpoints(app):
    """Those that take a form from a browser."""
    return {
        rule.endpoint
        for rule in app.url_map.iter_rules()
        if "POST" in rule.methods and gate.credential_for(rule.rule) == "session"
    }


class Finder:
    """Some forms are there only in some states, so it takes the shop through those too."""

    def __init__(self, shop):
        self.shop, self.owner, self.found = shop, shop.person("owner", "demo"), {}

    def every_form(self):
        self.shop.draft()
        self.shop.command("import", "-", "--as", "demo", "--kind", "sales", input=DOUBTFUL)
        self.note(crawl(self.owner, most_alike=30))
        self.look(self.post("/imports", {"cells": SHEET.replace(",", "\t")}))
        self.look("/erase?reference=SO-PAID")
        self.orders()
        self.products()
        self.buying()
        self.post("/pause")
        self.look("/overview")
        return list(self.found.values())

    def orders(self):
        listed = "订单号,订单状态,实付金额\n260804-999999999999999,待发货,12.00\n"
        assert (
            self.shop.command("order", "import", "-", "--as", "demo", input=listed).exit_code == 0
        )
        self.post("/tasks/stop", {"task": self.newest("PAID")})
        self.look("/orders?tab=review")

    def products(self):
        imported = self.shop.command("import", "-", "--as", "demo", "--kind", "sales", input=SALES)
        assert imported.exit_code == 0, imported.output
        self.look("/products")
        number = database.value("SELECT max(id) FROM product")
        page = f"/products/{number}"
        for which, goods in (("source", "724851300001"), ("spare", "724851300002")):
            form = filled(self.owner.get(page), f"{page}/{which}")
            at = next(name for name in form if name.startswith("goods@")).removeprefix("goods")
            self.post(f"{page}/{which}", form | {f"goods{at}": goods, f"unit_price_cap{at}": "5"})
        self.look(page)
        self.post(f"{page}/switch", filled(self.owner.get(page), f"{page}/switch"))
        self.look(page)

    def buying(self):
        attempt = self.post("/buy")
        self.look(attempt)
        checkout = COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"}
        self.post(f"{attempt}/fence", checkout)
        self.look(attempt)
        self.post(f"{attempt}/not-ordered", {"trouble": "sold_out"})
        self.shop.draft()
        hidden_and_too_dear(self.shop)
        self.look("/products")
        own = database.value(
            "SELECT id || ':' || version FROM purchase_order WHERE order_number = '260804-5'"
        )
        self.post("/orders/mark", {"order": own, "payment": "PAID"})
        self.look("/buy/parcels")
        self.look("/addresses")

    def newest(self, status):
        sql = "SELECT task_id || ':' || version FROM task WHERE status = ? ORDER BY id DESC"
        return database.value(sql, status)

    def post(self, url, form=None):
        answer = self.owner.post(url, form)
        assert answer.status_code == 302, (url, html(answer).select("#refusal"))
        self.owner.get("/account")  # It takes the confirmation.
        return answer.location

    def look(self, url):
        self.note({url: self.owner.get(url)})

    def note(self, answers):
        """Keep the first button that leads to each endpoint."""
        routes, state = self.shop.app.url_map.bind("localhost"), sqlite3.connect(":memory:")
        db.connection().backup(state)
        for url, answer in answers.items():
            for action, uploads, *where in _buttons(answer):
                endpoint = routes.match(urlsplit(action).path, "POST")[0]
                form = Form(endpoint, uploads, self.owner, state, url, *where)
                self.found.setdefault((endpoint, uploads), form)


def _buttons(answer):
    """Where each leads, whether it sends a file, and the last of the facts of a `Form`."""
    if answer.mimetype != "text/html":
        return
    page = html(answer)
    forms = page.select("form[method=post]")
    for index, button in enumerate(page.select("button")):
        if button.get("type") == "button" or button.has_attr("formmethod"):
            continue
        own = (
            page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")
        )
        for place, form in enumerate(forms):
            if form is own:
                action = button.get("formaction") or form["action"]
                yield (
                    action,
                    button.has_attr("formenctype"),
                    place,
                    index,
                    bool(form.select(FIELDS)),
                )
