"""What people do to single sales: addresses, sources, carts, parcels, alerts and returns."""

import re
from uuid import uuid4

from tests.benchmarks import selling
from tests.benchmarks.day import cells, key

ORDERS, ONE_BY_ONE = 150, 5
LINK = "https://detail.1688.com/offer/{}.html"


def time_each(day):
    """Each order has two lines and a hidden address, and is bought on 1688 as one cart."""
    sold = [(*row[:3], LINK.format(row[3])) for row in selling.catalogue(day.seed, 10)]
    day.paste("30 variants on 1688", selling.products(sold), "/imports?kind=products")
    references = [f"69{uuid4().int % 10**17:017}" for _ in range(ORDERS)]
    day.paste(f"{ORDERS} hidden addresses", _sales(sold, references), "/imports?kind=sales")
    _reveal(day, references)
    _authorize(day, sold[0][0].partition("-")[0])
    bought = [_buy_a_cart(day) for _ in range(ONE_BY_ONE)]
    _sell_out(day)
    _pay_and_ship(day, bought)
    _after_the_sale(day, [task for _, task in bought])
    store = day.get("GET /stores", "/stores")
    day.submit("a fee for all past sales", store, "/stores/1", fee_percent=5, since="2024-01-01")


def _sales(sold, references):
    rows = [
        [reference, title, sku, variant, 1, amount, "待发货", "王** 139****0000 示例省示例市***"]
        for number, reference in enumerate(references)
        for (sku, title, variant, _), amount in (
            (sold[number % 15], 59),
            (sold[~(number % 15)], 69),
        )
    ]
    return cells(selling.SALES.split(), *rows)


def _reveal(day, references):
    def address(number):
        return f"王伟 139{number:04}0000 示例省示例市示例路 {number + 1} 号"

    for number in range(ONE_BY_ONE):
        page = day.get("a hidden address: show", "/addresses")
        day.submit("a hidden address: paste", page, "/addresses", pasted=address(number))
    rest = [f"{each} {address(at)}" for at, each in enumerate(references)][ONE_BY_ONE:]
    page = day.client.send("/addresses")
    day.submit(f"{len(rest)} addresses in one paste", page, "/addresses", pasted="\n".join(rest))


def _authorize(day, keyword):
    page = day.client.send(f"/tasks?per_page=100&keyword={keyword}")
    ticks = {"task": re.findall('name="task" value="([^"]+)"', page), "start_key": key()}
    day.post("authorize 100 in carts", "/tasks/start-purchases", ticks, expect=302)


def _in_hand(day):
    url = day.post("a person: take a cart", "/buy", {"key": key()}, expect=302)
    return url, day.get("a person: show the cart", url)


def _buy_a_cart(day):
    """Returns the order's number and one of its tasks."""
    url, page = _in_hand(day)
    number, task = f"{uuid4().int % 10**18 + 10**18}", re.search(r"\bT\d{6}", page)[0]
    day.submit("a person: permission", page, "/fence", total_price="30")
    report = "a person: ordered, and the next cart"
    day.submit(report, day.client.send(url), "/ordered", order_number=number, total_price="30")
    return number, task


def _sell_out(day):
    url, _ = _in_hand(day)
    day.post("sold out", f"{url}/not-ordered", {"trouble": "sold_out"}, expect=302)
    page = day.get("Products, with goods sold out", "/products")
    day.submit("the goods are back", page, "/products/back")


def _pay_and_ship(day, bought):
    rows = ([number, "待发货"] for number, _ in bought)
    day.paste("a list of paid carts", cells(["订单号", "订单状态"], *rows), "/imports?kind=orders")
    for number, _ in bought:
        page = day.get("a buyer's parcels", "/buy/parcels")
        day.submit("paste a parcel", page, "/buy/parcels/", tracking_number=f"中通 7{number[:13]}")


def _after_the_sale(day, tasks):
    resent, returned, *canceled = tasks
    day.submit("send again", day.client.send(f"/tasks/{resent}"), "/again", quantity=1)
    amounts = {"customer_refunded": "59", "refund_asked": "10"}
    day.submit("a return", day.client.send(f"/tasks/{returned}"), "/returned", **amounts)
    for task in canceled:
        day.post(
            "a customer cancels", "/tasks/stop", {"key": key(), "task": f"{task}:1"}, expect=302
        )
        page = day.get("Alerts, of one kind", "/alerts?only=canceled_after_order")
        day.submit("answer an alert", page, "/alerts", answer="ask_refund")
