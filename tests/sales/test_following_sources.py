"""A draft has its product's source as it is now, however it came to be a draft."""

import pytest

from tests.support.forms import filled
from tests.support.selling import GOODS, change_source, every, sale
from tests.support.shop import html, tick, words

OTHER = "799999999999"
LINKS = {
    "1688": "https://detail.1688.com/offer/650000000002.html",
    "taobao": "https://item.taobao.com/item.htm?id=650000000002",
}


@pytest.fixture
def shirt(trade):
    trade.hear(sale(sku="CS-M"))
    trade.source()


def change_supplier(trade):
    trade.take_products(["sku", "goods", "color", "size"], ["CS-M", OTHER, "炫酷黑", "中码"])


def expire(trade):
    trade.clock.advance(3 * 86_400)
    for person, name in ((trade.admin, "admin"), (trade.clerk, "clerk")):
        person.sign_in(name)
    assert trade.device.claim().status_code == 204


WAYS_BACK = {
    "expired": expire,
    "revoked": lambda trade: trade.admin.post("/batches/1/revoke", {"task_id": "T000001"}),
    "taken back": lambda trade: change_source(trade.admin, {}, "take-back"),
    "not bought": lambda trade: trade.device.report(
        trade.device.claim().json, "failed", reason="no"
    ),
}


def test_a_draft_follows_a_file_of_products(trade, shirt):
    change_supplier(trade)
    assert [each[:3] for each in trade.buy()] == [(OTHER, "炫酷黑", "中码")]


@pytest.mark.parametrize("way", WAYS_BACK)
def test_a_task_that_comes_back_has_the_new_supplier(trade, shirt, way):
    trade.authorize()
    change_supplier(trade)
    assert every()[0].goods_id == GOODS
    WAYS_BACK[way](trade)
    assert [each[:3] for each in trade.buy()] == [(OTHER, "炫酷黑", "中码")]


@pytest.mark.parametrize("way", ["copy", "restore"])
def test_so_has_one_that_was_canceled(trade, shirt, way):
    trade.clerk.post("/drafts/cancel", {"task": tick(every()[0])})
    change_supplier(trade)
    if way == "copy":
        trade.copy(every()[0])
    else:
        trade.clerk.post("/drafts/restore", {"task": tick(every()[0])})
    assert [each[:3] for each in trade.buy()] == [(OTHER, "炫酷黑", "中码")]


def test_a_new_cap_leaves_a_typed_size_alone_and_the_customers_next_change_does_not(trade, shirt):
    trade.edit(every()[0], size="L")
    change_source(trade.clerk, {"unit_price_cap@1": "25"})
    trade.hear(sale(sku="CS-M"))
    assert (every()[0].size, every()[0].total_price_cap) == ("L", 2500)
    trade.hear(sale(sku="CS-M", line="1"))
    trade.hear(sale(sku="CS-XL", line="1", variant="黑色;XL"))
    trade.source()
    assert [each.size for each in trade.buy()] == ["XL"]


def test_a_size_typed_for_the_customer_outlasts_a_change_of_supplier(trade, shirt):
    trade.edit(every()[0], size="L")
    change_supplier(trade)
    assert [each.size for each in trade.buy()] == ["L"]


@pytest.mark.parametrize("marketplace", LINKS)
@pytest.mark.parametrize("typed", [{"size": "L"}, {"goods": "650000000003"}])
@pytest.mark.parametrize("page", ["edit", "grid"])
def test_an_edited_draft_stays_on_its_marketplace(trade, marketplace, typed, page):
    trade.hear(sale())
    trade.source(goods=LINKS[marketplace])
    if page == "edit":
        trade.edit(every()[0], **typed)
    else:
        form = filled(trade.clerk.get("/drafts"), "/drafts", task=None)
        trade.clerk.post("/drafts", form | {f"{n}:T000001": value for n, value in typed.items()})
    [task] = every()
    assert (task.marketplace, task.version) == (marketplace, 3)


@pytest.mark.parametrize("then", ["lapses", "asks"])
def test_sold_out_goods_get_no_permission_from_a_second_buyers_hand(trade, then):
    trade.hear(sale(1), sale(2))
    trade.source()
    trade.authorize()
    second = trade.shop.device("second")
    work = second.claim().json
    trade.device.report(trade.device.claim().json, "failed", reason="no", trouble="sold_out")
    if then == "asks":
        assert second.fence(work).status_code == 409
    trade.clock.advance(600)
    assert (trade.buy(), trade.buy()) == ([], [])
    assert [(task.status, task.trouble) for task in every()] == [("DRAFT", "sold_out")] * 2


def test_sold_out_goods_are_not_handed_out_after_a_person_puts_them_back(trade):
    trade.hear(sale(1), sale(2))
    trade.source()
    trade.authorize()
    buyer = trade.shop.person("buyer")
    url = buyer.post("/buy").location.partition("?")[0]
    trade.device.report(trade.device.claim().json, "failed", reason="no", trouble="sold_out")
    buyer.post(f"{url}/put-back")
    assert trade.buy() == []
    assert "Sold out" in words(html(trade.clerk.get("/products")))
    assert [task.status for task in every()] == ["DRAFT"] * 2
