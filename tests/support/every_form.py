"""Finding every form of the URL map in a full shop."""

import io
import sqlite3
from urllib.parse import urlsplit

from blueprints.web import gate
from models import database
from models.database import db
from tests.support.crawling import crawl
from tests.support.everything import hidden_and_too_dear, task_of
from tests.support.forms import SHEET, Form, filled
from tests.support.shop import COMPLETE, html, tick

FIELDS = "textarea, input:not([type=hidden])"
DOUBTFUL = "订单号,商品名称,规格,数量\n" + "SO-S-2,碗,白色,1\n" * 2
SALES = "订单号,商家编码,商品名称,规格,数量\nSO-S-1,CUP-1,杯子,白色,1\n"
SHIPPED = "订单号,商品名称,规格,数量,订单状态\nSO-S-3,盘子,白色,1,已发货\n"
TEAPOT = (
    "订单号,商家编码,商品名称,规格,数量,收货地址\n"
    "SO-S-6,POT-1,茶壶,白色,1,李雷 13600136000 北京市示例路6号\n"
)
PRODUCTS = (
    "sku,title,sold_variant,goods,color,size,unit_price_cap\n"
    "POT-1,茶壶,白色,724851300003,白,无,30\nTRAY-1,茶盘,白色,724851300004,白,无,20\n"
)
ORDER_LIST = "订单号,订单状态,实付金额\n260804-999999999999999,待发货,12.00\n"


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
        self.take(DOUBTFUL, "import", "--kind", "sales")
        self.note(crawl(self.owner, most_alike=30))
        self.look(self.post("/imports", {"cells": SHEET.replace(",", "\t")}))
        self.look("/erase?reference=SO-PAID")
        self.orders()
        self.products()
        self.buying()
        self.changed_source()
        self.several_files()
        self.post("/stores/1", filled(self.owner.get("/stores"), "/stores/1", name="总店"))
        self.look("/stores")
        self.post("/pause")
        self.look("/overview")
        return list(self.found.values())

    def orders(self):
        self.take(ORDER_LIST, "order", "import")
        self.take(SHIPPED, "import", "--kind", "sales")
        unknown = database.value("SELECT max(id) FROM unknown_order")
        self.look(f"/orders/unknown/{unknown}?keyword=SO-S-3")

        self.look(f"/tasks/{task_of('SO-PAID').task_id}")  # It can be sent again.
        paid = self.newest("PAID")
        self.post("/tasks/stop", {"task": paid})
        self.look("/orders?tab=review")
        alert = database.value("SELECT max(id) FROM alert WHERE code = 'canceled_after_order'")
        self.post("/alerts", {"alert": alert, "answer": "dealt_with"})
        self.look(f"/tasks/{paid.partition(':')[0]}")

    def products(self):
        self.take(SALES, "import", "--kind", "sales")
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
        self.look("/addresses")
        sql = "SELECT id, version FROM purchase_order WHERE order_number = '260804-5'"
        [(own, version)] = database.rows(sql)
        self.post("/orders/mark", {"order": f"{own}:{version}", "payment": "PAID"})
        self.look("/buy/parcels")
        self.post(f"/orders/{own}/parcels", {"carrier": "中通", "tracking_number": "0075009"})
        self.look("/orders?tab=ship")

    def changed_source(self):
        """An authorized task is left with the old one, and another product has no sales."""
        self.take(PRODUCTS, "product", "import")
        self.look(f"/products/{database.value('SELECT max(id) FROM product')}")
        self.take(TEAPOT, "import", "--kind", "sales")
        self.post("/held/another", {"task": tick(task_of("SO-S-6"))})  # The shop was restored.
        assert self.owner.start([task_of("SO-S-6")]).status_code == 200
        self.take("sku,unit_price_cap\nPOT-1,35\n", "product", "import")
        self.look("/products")

    def several_files(self):
        texts = [SALES.replace("SO-S-1", reference) for reference in ("SO-S-4", "SO-S-5")]
        files = [(io.BytesIO(text.encode()), "今天.csv") for text in texts]
        self.look(self.post("/imports", {"file": files}))

    def take(self, text, *command):
        result = self.shop.command(*command, "-", "--as", "demo", input=text)
        assert result.exit_code == 0, result.output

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
