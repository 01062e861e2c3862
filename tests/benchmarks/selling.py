"""A shop's files, each through its page and its command: products, sales, orders, shipments."""

from uuid import uuid4

from tests.benchmarks import dataset, released
from tests.benchmarks.day import cells, file_of, key

ROWS, NEWLY_SHIPPED = 300, 50
VARIANTS = ("黑色,M", "黑色,L", "白色,M")
SALES = "订单号 商品名称 商家编码 商品规格 数量 买家实付金额 订单状态 收货地址"


def time_each(day, rounds):
    unpaid = [day.buy() for _ in range(ROWS)]
    shipped = 0
    for _ in range(rounds):
        for bring in (_through_page, _through_command):
            sold = catalogue(day.seed, ROWS // len(VARIANTS))
            bring(day, f"{ROWS} variants of products", "product", products(sold))
            bring(day, f"{ROWS} sales", "sales", _sales(sold))
            bring(day, f"{ROWS} sales, a third changed", "sales", _sales(sold, changed=True))
            shipped += NEWLY_SHIPPED
            bring(day, f"a list of {ROWS} orders", "order", _order_list(unpaid, shipped))
            if bring is _through_page:
                day.post("shipments file: make", "/orders/shipments", {"key": key()}, expect=302)
                day.get("shipments file: download", "/orders/shipments/1")
            else:
                out = day.server.folder.with_name(f"{key()}.xlsx")
                day.run("shipments file: command", "order", "shipments", out, "--as", "admin")
        day.run("buygate product export", "product", "export")


def _through_page(day, label, noun, text):
    day.paste(label, text, f"/imports?kind={noun.removesuffix('s')}s")


def _through_command(day, label, noun, text):
    command = ("import", "--kind", "sales") if noun == "sales" else (noun, "import")
    day.run(f"{label}: command", *command, file_of(day.server, text), "--as", "admin")


def catalogue(seed, count):
    """The SKU, title, variant and goods of products that no earlier round has had."""
    mark = uuid4().hex[:6]
    return [
        (f"{mark}-{number}-{n}", f"{title} {mark}{number}", variant, goods)
        for number, title, goods, *_ in dataset.tasks(count, seed)
        for n, variant in enumerate(VARIANTS)
    ]


def products(sold):
    headings = ["sku", "title", "sold_variant", "goods", "color", "size", "unit_price_cap"]
    return cells(headings, *([*row, *row[2].split(","), "19.90"] for row in sold))


def _sales(sold, changed=False):
    """Of every nine that have changed, one has moved, one wants two and one has canceled."""
    rows = []
    for number, (sku, title, variant, _) in enumerate(sold):
        change = number % 9 if changed else None
        address = released.ship_to(number + (change == 0))
        status = "交易关闭" if change == 2 else "待发货"
        rows.append([f"SO-{sku}", title, sku, variant, 1 + (change == 1), "59.00", status, address])
    return cells(SALES.split(), *rows)


def _order_list(unpaid, shipped):
    rows = [
        [order, "待收货", "中通", f"78{number:012}"]
        if number < shipped
        else [order, "待付款", "", ""]
        for number, order in enumerate(unpaid)
    ]
    return cells(["订单号", "订单状态", "快递公司", "快递单号"], *rows)
