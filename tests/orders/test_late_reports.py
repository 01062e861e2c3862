"""What a buyer says after the task has moved on reaches the task, and flags what it contradicts."""

import pytest

from models.orders import orders
from tests.orders.desk import asked, number, press
from tests.support.shop import COMPLETE, html, words


@pytest.fixture
def silent(desk, admin, time_machine):
    [task] = admin.authorized(reference="SO-1")
    work = desk.device("phone").fenced()
    time_machine.advance(180)
    admin.get("/orders")
    return task, work


def settle(admin, task, **typed):
    page = admin.get(f"/tasks/{task.task_id}/review")
    return press(admin, page, "Settle as ordered" if typed else "Settle as not ordered", **typed)


def top_of(admin, task):
    return words(html(admin.get(f"/tasks/{task.task_id}")).select_one(".card"))


def test_no_order_after_settling_flags_the_order_until_it_is_confirmed(desk, admin, silent):
    task, work = silent
    settle(admin, task, order_number=number(1), total_price="18")
    [order] = orders.of_task(task.id)
    assert desk.device("phone").report(work, "failed", reason="没下成").json["status"] == "ORDERED"
    assert "没下成" in top_of(admin, task)
    assert "Its buyer says that no order was made" in desk.tab("review").text
    press(admin, desk.page(order), "It is right as recorded")
    assert (desk.counts()[0], asked(admin)) == (0, [])


def test_sold_out_from_an_earlier_buyer_contradicts_no_other_buyers_order(
    desk, admin, time_machine
):
    [task] = admin.authorized()
    stale = desk.device("slow").claim().json
    time_machine.advance(120)
    desk.device("phone").ordered(desk.device("phone").fenced())
    desk.device("slow").report(stale, "failed", reason="卖完了")
    assert "卖完了" in admin.get(f"/tasks/{task.task_id}").text
    assert desk.counts() == [0, 1, 0, 0, 1]


def test_a_late_word_is_shown_on_a_task_that_still_waits(desk, shop, admin, time_machine):
    [task] = admin.authorized()
    stale = desk.device("slow").claim().json
    time_machine.advance(120)
    desk.device("slow").report(stale, "failed", reason="卖完了")
    assert "卖完了" in top_of(admin, task)


def test_a_report_of_a_lapsed_order_goes_to_review_and_holds_the_twin(desk, shop, admin, silent):
    task, work = silent
    settle(admin, task, order_number=number(1), total_price="18")
    [order] = orders.of_task(task.id)
    desk.mark("LAPSED", order)
    twin = shop.draft(reference="SO-1")
    assert desk.device("phone").ordered(work, number(1)).json["status"] == "NEEDS_REVIEW"
    assert "Reported after it was marked lapsed" in desk.row(order)
    assert ("twin_ordered", twin.task_id) in asked(admin)
    settle(admin, task, order_number=number(1))
    assert [(o.id, o.status) for o in orders.of_task(task.id)] == [(order.id, "UNPAID")]
    assert asked(admin) == [("twin_ordered", twin.task_id)]


def test_settling_keeps_the_buyers_reason_until_an_order_is_paid(desk, admin, time_machine):
    admin.authorized()
    work = desk.device("phone").claim().json
    desk.device("phone").ordered(work, number(1))
    task = desk.under_review(2)
    time_machine.advance(180)
    settle(admin, task)
    assert "An admin found that it was not ordered. 卡住了" in top_of(admin, task)

    order = orders.get(1, 1)
    assert "Made without permission" in desk.row(order)
    settle(admin, order.task)
    press(admin, desk.page(order), "Save the order", payment="PAID")
    assert desk.status(order) == "PAID"
    assert "not ordered" not in top_of(admin, order.task)


def test_a_buyer_who_had_permission_is_not_said_to_have_had_none(desk, admin, silent):
    task, work = silent
    settle(admin, task)
    desk.device("phone").ordered(work)
    page = admin.get(f"/tasks/{task.task_id}").text
    assert "Reported late" in page
    assert "without permission" not in page


def test_buy_asks_for_no_report_once_an_admin_has_settled(desk, admin, clerk, time_machine):
    [task] = admin.authorized()
    url = clerk.post("/buy").location
    clerk.post(f"{url}/fence", COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"})
    time_machine.advance(3600)
    assert "report what you find" in clerk.get(url).text
    settle(admin, task, order_number=number(1), total_price="18")
    assert "report what you find" not in clerk.get(url).text
    assert not html(clerk.get("/buy", follow_redirects=True)).select(".banner.warning, .attention")
