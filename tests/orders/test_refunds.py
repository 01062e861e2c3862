import pytest

from tests.orders.desk import asked, press, said
from tests.support.shop import listed


def test_what_is_owed_is_listed_until_it_has_come(desk, admin):
    order = desk.paid(1)
    press(admin, desk.page(order), "Save the refund", refund_asked="10", refunded="4")
    assert "¥4.00 refunded ¥6.00 still owed" in desk.row(order, "refunds")
    done = press(admin, desk.tab("refunds"), "as received", order=desk.tick(order))
    assert (said(done), listed(done)) == ("Refunds received: ¥6.00.", [])
    assert desk.reread(order).refunded == 10_00
    assert (desk.status(order), desk.counts()) == ("PAID", [0, 0, 1, 0, 1])


def test_all_was_received_means_all_that_was_asked_for(desk, admin):
    order = desk.paid(1)
    page = press(admin, desk.page(order), "Save the refund", refund_asked="10")
    press(admin, page, "All was received")
    assert (desk.status(order), desk.reread(order).refunded) == ("PAID", 10_00)


def test_after_a_whole_refund_the_sale_can_be_bought_again(desk, shop, admin):
    order = desk.paid(1)
    press(admin, desk.page(order), "All was asked for")
    assert desk.counts() == [0, 0, 1, 1, 1]
    press(admin, desk.page(order), "All was received")
    assert (desk.status(order), desk.counts()) == ("FAILED", [0, 0, 0, 0, 1])
    again = desk.order(2, reference="SO-1")
    assert "Ordered more than once" not in desk.row(again)


def test_taking_back_a_whole_refund_holds_the_second_purchase(desk, shop, admin):
    order = desk.paid(1)
    press(admin, desk.page(order), "All was received")
    [twin] = admin.authorized(reference="SO-1")
    press(admin, desk.page(order), "Save the refund", refunded="0")
    assert (desk.status(order), shop.reread(twin).status) == ("PAID", "DRAFT")
    assert asked(admin) == [("twin_ordered", twin.task_id)]


@pytest.mark.parametrize(
    ("button", "typed"),
    [
        ("Save the refund", {"refunded": "18.01"}),
        ("Save the refund", {"refund_asked": "-1"}),
        ("Save the order", {"total_price": "4"}),
        ("Save the order", {"payment": "UNPAID"}),
    ],
)
def test_a_refund_is_never_more_than_was_paid(desk, shop, admin, button, typed):
    order = desk.paid(1)
    page = press(admin, desk.page(order), "Save the refund", refunded="5")
    with shop.unchanged():
        assert press(admin, page, button, **typed).status_code == 422
        assert desk.mark("LAPSED", order).status_code == 422


def test_asking_for_the_rest_leaves_open_how_much_has_come(desk):
    order = desk.paid(1)
    desk.bring("订单号,订单状态,售后状态", f"{order.order_number},待收货,部分退款")
    asked = {"version": desk.reread(order).version, "refund_asked": "18"}
    desk.admin.post(f"/orders/{order.id}/refund", asked)
    assert 'data-alert="listed_refund"' in desk.admin.get("/alerts").text
