"""Nothing is bought that could not reach its customer, or before it is known what they chose."""

import pytest

from tests.imports.samples import text
from tests.support.selling import every, sale
from tests.support.shop import ROOT

EXPORTS = ROOT / "tests/imports/exports"
ORDERS = (EXPORTS / "taobao-orders.csv").read_bytes()
LINES = (EXPORTS / "taobao-items.csv").read_text("utf-8").splitlines()[:3]
ITEMS = text(line.split(",")[:-3] for line in LINES)  # Without the columns of the address.
WHOLE = "测试甲 13800000001 浙江省杭州市示例路1号"


@pytest.mark.parametrize(
    "address",
    [
        ("", "", ""),
        ("测试甲", "13800000001", ""),
        ("", "", "浙江省杭州市西湖区"),
        ("测试甲", "13800000001", "浙江省 杭州市 西湖区"),
        ("测**", "1*******001", "浙江省杭州市****"),
        ("测试甲", "13800000001", "#Zk3vQ1mP0aXr8TbN2cLdYw5HsJ7uEi9O#1##"),
    ],
)
@pytest.mark.parametrize("way", ["file", "typed"])
def test_a_sale_waits_for_a_whole_address(trade, address, way):
    row = sale(**dict(zip(("name", "phone", "street"), address, strict=True)))
    trade.hear(row)
    trade.source()
    assert trade.buy() == []
    whole = WHOLE.replace("市", "市西湖区")
    if way == "file":
        trade.hear(sale(street=whole.split()[-1]))
    else:
        trade.edit(every()[0], ship_to=whole)
    trade.hear(row)
    assert (trade.asked(), [each.ship_to for each in trade.buy()]) == ([], [whole])


def test_a_shops_own_restocking_needs_no_address(trade):
    header = ["商品ID", "颜色", "尺码", "数量", "最高总额"]
    trade.take(text([header, ["712345678901", "黑", "M", 9, 90]]))
    assert [(each.quantity, each.ship_to) for each in trade.buy()] == [(9, "")]


@pytest.mark.parametrize("ending", ["canceled", "paid"])
@pytest.mark.parametrize("origin", ["sold", "typed"])
def test_the_copy_of_an_erased_task_waits_for_an_address(trade, ending, origin):
    reference = sale()["reference"]
    if origin == "sold":
        trade.hear(sale())
        trade.source()
    else:
        trade.shop.draft(reference=reference, ship_to=WHOLE)
    if ending == "paid":
        trade.buy()
        trade.admin.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    else:
        trade.clerk.post("/tasks/T000001/cancel", {"version": every()[0].version})
    assert every()[0].status == ending.upper()
    assert trade.shop.command("erase", "--reference", reference, input="y\n").exit_code == 0
    assert trade.copy(every()[0]).status_code == 302
    assert trade.buy() == []
    trade.edit(every()[1], ship_to=WHOLE)
    assert [each.ship_to for each in trade.buy()] == [WHOLE]


@pytest.mark.parametrize("files", [(ORDERS, ITEMS), (ITEMS, ORDERS)], ids=["orders", "items"])
def test_taobaos_two_files_wait_for_each_other(trade, files):
    trade.take(files[0])
    trade.source()
    assert trade.buy() == []
    trade.take(files[1])
    trade.source()
    ship_to = "测试甲 13800000000 浙江省 杭州市 示例路1号"
    bought = sorted(each[1:5] for each in trade.buy())
    assert bought == [("白色", "无", 1, ship_to), ("黑色", "M", 2, ship_to)]
    trade.take(*files)
    assert (trade.asked(), trade.buy()) == ([], [])
    assert sum(task.sale_amount for task in every()) == 14800


def test_an_order_whose_items_never_come_can_be_bought_alone(trade):
    trade.take(ORDERS)
    assert trade.asked() == ["other_half"]
    trade.answer("alone")
    trade.take(ORDERS)
    trade.source()
    assert (trade.asked(), [each.quantity for each in trade.buy()]) == ([], [3])
