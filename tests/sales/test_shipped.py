"""What is said of a sale once it is on its way: shipped, asked back, to be sent again."""

from models import database
from tests.support.buyers import CART_NUMBER, send
from tests.support.selling import every, export_of, sale
from tests.support.shop import tick


def pay(trade):
    unpaid = database.value("SELECT id || ':' || version FROM purchase_order ORDER BY id DESC")
    trade.admin.post("/orders/mark", {"order": unpaid, "payment": "PAID"})


def send_again(trade, quantity=1):
    return trade.clerk.post("/tasks/T000001/again", {"round": 0, "quantity": quantity})


def sold_and_bought(trade):
    trade.hear(sale(1))
    trade.source()
    trade.buy()


def test_a_canceled_line_does_not_make_a_shipment_ours(trade):
    first, second = sale(1, line="1"), sale(1, line="2", variant="白色;L")
    trade.hear(first, second | {"status": "售后中"})
    trade.source()
    trade.hear(first, second | {"status": "已关闭"})
    trade.hear(first | {"status": "已发货"}, second | {"status": "已关闭"})
    assert trade.buy() == []


def test_nor_does_another_stores_parcel_under_the_same_reference(trade, importer):
    other = sale(1, title="帆布鞋", listing="", name="测试乙")
    importer.accepts(export_of(sale(1)), "--store", "甲")
    trade.source()
    trade.buy()
    trade.admin.post("/orders/1/parcels", {"carrier": "中通", "tracking_number": "75001234567"})
    importer.accepts(export_of(other), "--store", "乙")
    importer.accepts(export_of(other | {"status": "已发货"}), "--store", "乙")
    assert [task.status for task in every()] == ["ORDERED", "CANCELED"]


def test_nothing_is_sent_again_while_the_first_order_is_unpaid_or_in_question(trade):
    sold_and_bought(trade)
    with trade.shop.unchanged():
        assert send_again(trade).status_code == 409
    pay(trade)
    trade.hear(sale(1, status="售后中"))
    with trade.shop.unchanged():
        assert send_again(trade).status_code == 409


def test_a_reshipment_that_was_called_off_hides_no_failure_of_the_first_order(trade):
    sold_and_bought(trade)
    pay(trade)
    send_again(trade)
    trade.clerk.post("/drafts/cancel", {"task": tick(every()[1])})
    assert trade.asked() == []
    version = database.value("SELECT version FROM purchase_order")
    trade.admin.post("/orders/1/refund", {"version": version, "refunded": "1"})
    assert trade.asked() == ["unbought"]
    trade.answer("again")
    assert len(trade.buy()) == 1


def test_one_unit_of_five_is_sent_again_under_a_fifth_of_the_cap(trade):
    trade.shop.draft(quantity="5", total_price_cap="100")
    trade.buy()
    pay(trade)
    send_again(trade)
    assert (every()[1].quantity, every()[1].total_price_cap) == (1, 2000)


def test_an_older_files_address_is_not_kept_for_a_sale_that_was_erased(trade):
    older = trade.export(sale(1, street="北京市另一条路9号"))
    sold_and_bought(trade)
    pay(trade)
    trade.hear(sale(1, status="已发货"))
    assert (
        trade.shop.command("erase", "--reference", sale(1)["reference"], input="y").exit_code == 0
    )
    trade.take(older)
    assert "另一条路" not in str(trade.shop.contents())


def test_a_refund_that_is_asked_for_again_is_asked_about_again(trade):
    for paid in ("2020-01-01 10:00", "2020-01-01 11:00"):
        trade.hear(asking := sale(1, status="售后中", paid=paid))
        trade.answer("buy")
        trade.hear(asking)
        assert trade.asked() == []


def test_a_late_report_on_a_sets_cart_leaves_both_parts_to_review(trade):
    parts = [
        ["SET", "套装", part, f"https://item.taobao.com/item.htm?id=65000{n}", "黑", "M", 9]
        for n, part in enumerate("甲乙")
    ]
    trade.take_products(
        ["sku", "title", "part", "goods", "color", "size", "unit_price_cap"], *parts
    )
    row = sale(1, sku="SET", title="套装", variant="", listing="")
    trade.hear(row)
    trade.authorize()
    page = (buyer := trade.shop.person("buyer")).post("/buy", follow=True)
    trade.hear(row | {"street": "北京市另一条路9号"})
    send(buyer, page, "/ordered", order_number=CART_NUMBER, total_price="18")
    assert [task.status for task in every()] == ["NEEDS_REVIEW"] * 2
