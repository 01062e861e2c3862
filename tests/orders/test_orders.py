import pytest

from models.buying.tables import Authorization
from models.orders import orders
from tests.support.shop import html, listed, unpaid_totals, words


def settle(admin, task, **form):
    version = admin.shop.reread(task).version
    return admin.post(f"/tasks/{task.task_id}/review", {"version": version, **form})


@pytest.fixture
def in_doubt(time_machine, admin, device):
    [task] = admin.authorized()
    work = device.fenced()
    device.report(work, "unknown", reason="卡住了")
    return task, work


def test_corrections_reach_the_history_the_search_and_the_sum(shop, admin, device):
    [task] = admin.authorized()
    device.ordered(device.fenced(), "260804-wrong", "1.80")
    admin.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    form = {"version": 2, "order_number": "260804-right", "total_price": "18", "payment": "UNPAID"}
    admin.post("/orders/1", form)

    page = words(html(admin.get(f"/tasks/{task.task_id}")))
    for change in (
        "260804-wrong → 260804-right",
        "¥1.80 → ¥18.00",
        "Paid → Unpaid",
        "Paid → Ordered",
    ):
        assert change in page
    assert [len(listed(admin.get(f"/tasks?keyword={word}"))) for word in ("wrong", "right")] == [
        0,
        1,
    ]
    assert unpaid_totals() == (1, 1800)


def test_settling_as_ordered_agrees_with_the_buyers_late_report(shop, admin, device, in_doubt):
    task, work = in_doubt
    assert settle(admin, task, order_number="", total_price="").status_code == 422
    settle(admin, task, order_number="260804-1", total_price="18")
    assert device.ordered(work, "260804-1", "18.00").json["status"] == "ORDERED"
    assert [order.buyer for order in orders.of_task(task.id)] == ["phone"]
    assert Authorization.get().status == "CONSUMED"


def test_not_ordered_must_wait_until_the_buyer_can_no_longer_submit(
    shop, admin, device, in_doubt, time_machine
):
    task, work = in_doubt
    time_machine.advance(119)
    admin.get("/orders")
    with shop.unchanged():
        assert settle(admin, task, not_ordered="").status_code == 409
    time_machine.advance(1)
    settle(admin, task, not_ordered="")
    assert (shop.reread(task).status, Authorization.get().status) == ("FAILED", "CONSUMED")
    assert device.ordered(work).json["status"] == "NEEDS_REVIEW"
