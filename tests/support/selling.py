"""A shop's sales as its platform exports them, and the forms that give products their sources."""

from models.tasks import alerts, tasks
from tests.imports.samples import text
from tests.support.shop import html

SALES = {
    "reference": "主订单编号",
    "line": "子订单编号",
    "title": "选购商品",
    "variant": "商品规格",
    "quantity": "商品数量",
    "listing": "商品ID",
    "sku": "商家编码",
    "amount": "订单应付金额",
    "name": "收件人",
    "phone": "收件人手机号",
    "street": "详细地址",
    "status": "订单状态",
}
SHIRT = {
    "reference": "6900000000000000011",
    "line": "",
    "title": "棉衬衫",
    "variant": "黑色;M",
    "quantity": 1,
    "listing": "3600000000000000001",
    "sku": "",
    "amount": "59.00",
    "name": "测试甲",
    "phone": "13800000001",
    "street": "浙江省杭州市示例路1号",
    "status": "待发货",
}
GOODS = "712345678901"


def sale(number=1, **changes):
    return SHIRT | {"reference": f"69000000000000{number:04}1"} | changes


def export_of(*rows):
    return text([SALES.values(), *([row[name] for name in SALES] for row in rows)])


def every():
    return tasks.select("task ORDER BY id")


def stopped():
    """The codes of the open alerts, by the id of each task that has any."""
    found = alerts.stopping(some := every())
    return {t.task_id: [alert.code for alert in found[t.id]] for t in some if t.id in found}


def form_of(response, action):
    """The form's fields, as a browser would send them untouched."""
    form = html(response).select_one(f"form[action='{action}']")
    inputs = form.select("input[name]:not([type=checkbox]), input[checked]")
    sent = {}
    for each in inputs:
        sent.setdefault(each["name"], []).append(each.get("value", "on"))
    return sent


def give_sources(clerk, **typed):
    """Type the same into the row of each waiting product, or into one as NAME@ID."""
    form = form_of(clerk.get("/products"), "/products")
    typed = {"goods": GOODS, "unit_price_cap": "20"} | typed
    for name in form:
        form[name] = typed.get(name, typed.get(name.partition("@")[0], form[name]))
    return clerk.post("/products", form)


def change_source(clerk, typed, which="source", product=1):
    url = f"/products/{product}/{which}"
    return clerk.post(url, form_of(clerk.get(f"/products/{product}"), url) | typed)
