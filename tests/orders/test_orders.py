import pytest

from models.buying.tables import Authorization
from models.orders import orders, totals
from tests.support.shop import html, key, listed, words


def ticks(browser):
    return [box["value"] for box in html(browser.get("/orders")).select("[name=order]")]


def settle(admin, task, **form):
    version = admin.shop.reread(task).version
    return admin.post(f"/tasks/{task.task_id}/review", {"version": version, **form})


@pytest.fixture
def in_doubt(time_machine, admin, device):
    [task] = admin.authorized()
    work = device.fenced()
    device.report(work, "unknown", reason="卡住了")
    return task, work


def test_review_comes_first_then_unpaid_orders_by_deadline(admin, device, in_doubt):
    admin.authorized(3)
    for number, pay_by in (
        ("1", "2040-01-02T00:00:00Z"),
        ("2", "2040-01-01T00:00:00Z"),
        ("3", None),
    ):
        device.ordered(device.fenced(), number, f"{number}.10", pay_by=pay_by)
    page = admin.get("/orders")
    assert listed(page) == ["T000001", "T000004", "T000003", "T000002"]
    assert "3 unpaid, ¥6.30 to pay" in page.text


def test_unpaid_orders_are_paged(admin, device):
    admin.authorized(52)
    for number in range(52):
        device.ordered(device.fenced(), str(number))
    first = admin.get("/orders")
    second = admin.get(html(first).select_one("[rel=next]")["href"])
    assert listed(first) + listed(second) == [f"T{n:06}" for n in range(1, 53)]


def test_orders_are_marked_together_or_not_at_all(shop, admin, device):
    made = admin.authorized(3)
    for number in "123":
        device.ordered(device.fenced(), number)
    a, b, c = ticks(admin)
    form = {"key": key(), "order": [a, b], "payment": "PAID"}
    assert [admin.post("/orders/mark", form).status_code for _resend in range(2)] == [302, 302]
    with shop.unchanged():
        assert admin.post("/orders/mark", {"order": [c, b], "payment": "LAPSED"}).status_code == 409
    admin.post("/orders/mark", {"order": c, "payment": "LAPSED"})
    assert [shop.reread(task).status for task in made] == ["PAID", "PAID", "FAILED"]
    assert totals.unpaid(1) == (0, 0)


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
    assert totals.unpaid(1) == (1, 1800)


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


def test_the_overview_sums_each_day_and_shows_when_devices_were_seen(shop, time_machine, device):
    time_machine.set("2026-08-04T15:30:00Z")
    admin = shop.person("admin")
    admin.authorized(2)
    device.ordered(device.fenced())
    time_machine.advance(3600)
    admin.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    page = html(admin.get("/overview"))
    rows = [[cell.text for cell in row.select("th, td")] for row in page.select("tbody tr")]
    assert rows[:2] == [
        ["2026-08-05", "0.00", "0.00", "18.00"],
        ["2026-08-04", "39.80", "18.00", "0.00"],
    ]
    assert rows[-1] == ["phone", "2026-08-04 23:30"]
    assert [bar["height"] for bar in page.select("svg rect")[-6:]] == [
        "136",
        "62",
        "0",
        "0",
        "0",
        "62",
    ]
