"""A store's name, hours, fee and rate, and what they do to its sales."""

import pytest

from models import clock
from models.sales import store_settings, stores
from tests.support.shop import html, key, words


def test_a_first_fee_reaches_the_sales_of_its_store_alone(keeper):
    keeper.sell({"reference": "A", "store": "抖店"}, {"reference": "B", "store": "淘宝店"})
    keeper.buy(keeper.task("A"))
    keeper.buy(keeper.task("B"))
    assert keeper.set(1, fee_percent="5%").status_code == 302
    assert [keeper.margin(store=n) for n in (1, 2, "")] == ["45.00", "50.00", "95.00"]
    keeper.check()


def test_sales_with_no_rate_are_pointed_out_until_there_is_one(keeper):
    keeper.sell("A", sale_amount="RM100")
    keeper.buy(keeper.task("A"))
    notice = keeper.today().select_one("[data-unrated=MYR]")
    assert "Sales in MYR: 1." in words(notice)
    assert notice.a["href"] == "/stores#store-1"
    keeper.set(currency="usd", rate="7")
    assert keeper.today().select("[data-unrated=MYR]")
    keeper.set(currency="myr", rate="1.5", fee_percent="10")
    assert not keeper.today().select("[data-unrated]")
    assert keeper.margin() == "85.00"
    keeper.check()


def test_amounts_in_an_unnamed_currency_take_that_of_their_store(keeper):
    keeper.sell("A", sale_amount="$100")
    assert keeper.task("A").sale_amount is None
    keeper.set(currency="SGD", rate="5.25")
    assert keeper.task("A").sale_amount == 525_00


def test_a_later_rate_or_fee_is_for_new_sales_unless_a_day_is_given(keeper, time_machine):
    keeper.set(currency="MYR", rate="2", fee_percent="10")
    keeper.sell("A")
    time_machine.set("2026-08-05T09:00:00+08:00")
    keeper.sign_in()
    keeper.sell("B")
    keeper.set(rate="3", fee_percent="20")
    keeper.sell("C")
    keeper.sell("A", note="请轻放")  # Working a sale out again shifts nothing either.
    keeper.buy(keeper.task("B"))
    assert [keeper.task(each).sale_amount for each in "ABC"] == [200_00, 200_00, 300_00]
    assert keeper.margin() == "130.00"
    keeper.set(since="2026-08-05")
    assert [keeper.task(each).sale_amount for each in "ABC"] == [200_00, 300_00, 300_00]
    assert keeper.margin() == "190.00"
    keeper.check()


def test_a_chore_finishes_what_the_request_leaves(keeper, monkeypatch):
    monkeypatch.setattr(store_settings, "AT_ONCE", 2)
    monkeypatch.setattr(store_settings, "_WRITES_IN_A_REQUEST", 1)
    keeper.sell(*"ABCDE", sale_amount="RM100")
    keeper.set(currency="MYR", rate="2")
    assert [keeper.task(each).sale_amount for each in "ABCDE"] == [None] * 3 + [200_00] * 2
    assert "still being worked out" in words(html(keeper.owner.get("/stores")))
    keeper.check()
    store_settings.catch_up()
    assert {keeper.task(each).sale_amount for each in "ABCDE"} == {200_00}
    assert "still being worked out" not in words(html(keeper.owner.get("/stores")))


def test_new_hours_move_the_deadlines_that_no_file_gave(keeper):
    keeper.sell("A", "B", {"reference": "C", "ship_by": "2026-08-09 09:00"})
    keeper.buy(keeper.task("B"))
    keeper.set(hours_to_ship="24")
    left = [(keeper.task(each).ship_by - clock.now()) // clock.HOUR for each in "ABC"]
    assert left == [24, 24, 120]
    keeper.check()


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("name", {"name": ""}),
        ("name", {"name": " 淘宝店"}),
        ("hours_to_ship", {"hours_to_ship": "0"}),
        ("hours_to_ship", {"hours_to_ship": "1.5"}),
        ("fee_percent", {"fee_percent": "101"}),
        ("fee_percent", {"fee_percent": "NaN"}),
        ("currency", {"currency": "美元"}),
        ("currency", {"rate": "7"}),
        ("rate", {"currency": "USD", "rate": "0"}),
        ("rate", {"currency": "USD", "rate": "7,2"}),
    ],
)
def test_a_bad_value_is_refused_at_its_field(keeper, field, typed):
    for name in ("抖店", "淘宝店"):
        keeper.owner.post("/stores", {"name": name})
    with keeper.shop.unchanged():
        refused = keeper.set(1, **typed)
    assert refused.status_code == 422
    page = html(refused)
    [marked] = page.select("[aria-invalid]")
    assert (marked["name"], marked.find_parent("form")["id"]) == (field, "store-1")
    assert page.select_one(".banner.danger a")["href"] == f"#{marked['id']}"


def test_a_store_is_added_once_and_not_saved_over_a_colleagues_change(keeper):
    keeper.set(name="抖店")
    form = {"name": "淘宝店", "key": key()}
    assert [keeper.owner.post("/stores", form).status_code for _ in range(2)] == [302, 302]
    assert [store.name for store in stores.every(1).values()] == ["抖店", "淘宝店"]
    with keeper.shop.unchanged():
        assert keeper.set(1, version="0", fee_percent="5").status_code == 409
        assert keeper.owner.post("/stores/3", {"version": "0", "name": "x"}).status_code == 404
