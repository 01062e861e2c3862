"""Orders that turn up late, twice or mistyped lead to no second purchase and no second payment."""

import pytest

from models import clock
from models.access.writing import write
from models.buying import budget
from models.orders import orders
from models.orders.details import OrderDetails
from models.orders.tables import Order
from models.tasks import tasks
from tests.orders.desk import asked
from tests.support.shop import COMPLETE, codes, html, key, tick, unpaid_totals, words


def settle(admin, task, **form):
    version = admin.shop.reread(task).version
    return admin.post(f"/tasks/{task.task_id}/review", {"version": version, **form})


def standing(task):
    return [(o.order_number, o.total_price, o.status) for o in orders.of_task(task.id)]


@pytest.fixture
def task(time_machine, admin):
    return admin.authorized(reference="SO-1")[0]


@pytest.fixture
def silent(task, device, admin, time_machine):
    """An attempt that had permission, and never reported."""
    work = device.fenced()
    time_machine.advance(120)
    admin.get("/orders")
    return work


@pytest.fixture(autouse=True)
def checked(shop):
    yield
    assert shop.command("check").exit_code == 0


def test_an_order_that_did_not_lapse_after_all_holds_its_twin(shop, admin, task, device):
    device.ordered(device.fenced(), "1")
    admin.post("/orders/mark", {"order": "1:1", "payment": "LAPSED"})
    [twin] = admin.authorized(reference="SO-1")
    form = {"version": 2, "order_number": "1", "total_price": "18", "payment": "PAID"}
    admin.post("/orders/1", form)
    assert device.claim().status_code == 204
    assert codes(admin.start([shop.reread(twin)])) == [(twin.task_id, "held")]


def test_a_late_order_for_a_task_that_has_changed_since_says_so(shop, admin, task, device):
    work = device.claim().json
    admin.post("/batches/1/revoke")
    edited = COMPLETE | {"reference": "SO-1", "size": "L", "version": shop.reread(task).version}
    admin.post(f"/tasks/{task.task_id}/edit", edited)
    device.ordered(work, "1")
    settle(admin, task, order_number="1", total_price="18")
    assert asked(admin) == [("sale_changed", task.task_id)]
    assert "as paid, ¥" not in admin.get("/orders", {"tab": "pay"}).text


def test_a_second_try_keeps_the_reference_that_guards_it(admin, task, silent):
    def copied():
        page = html(admin.get("/tasks/new", {"copy": task.task_id}))
        return page.select_one("[name=reference]")["value"]

    assert copied() == ""
    settle(admin, task, not_ordered="")
    assert copied() == "SO-1"


def test_an_order_beside_a_twins_is_flagged(admin, task, silent, device):
    settle(admin, task, not_ordered="")
    admin.authorized(reference="SO-1")
    assert device.ordered(device.fenced(), "2").json["flags"] == []
    assert device.ordered(silent, "1").json["flags"] == ["another_order", "unexpected"]


def test_an_admin_records_an_order_that_turns_up_later(shop, admin, task, silent):
    settle(admin, task, not_ordered="")
    twin = shop.draft(reference="SO-1")
    settle(admin, task, order_number="1", total_price="18")
    assert (shop.reread(task).status, standing(task)) == ("ORDERED", [("1", 1800, "UNPAID")])
    assert ("twin_ordered", twin.task_id) in asked(admin)


def test_only_an_admin_ends_a_hold(shop, admin, clerk, task, silent, device):
    settle(admin, task, not_ordered="")
    twin, free = shop.draft(reference="SO-1"), shop.draft()
    device.ordered(silent)
    twin = shop.reread(twin)
    with shop.unchanged():
        assert clerk.post("/drafts/cancel", {"task": tick(twin)}).status_code == 409
        assert settle(admin, free, order_number="2", total_price="1").status_code == 409
    recapped = clerk.post("/drafts", {"task": tick(twin), "total_price_cap": "30"})
    assert (recapped.status_code, asked(admin)) == (302, [("twin_ordered", twin.task_id)])
    settle(admin, twin, order_number="2", total_price="18")
    assert (shop.reread(twin).status, asked(admin)) == (
        "ORDERED",
        [("another_order", twin.task_id)],
    )


@pytest.mark.parametrize(
    ("form", "numbers"), [({}, ["260804-12"]), ({"another": "on"}, ["260804-1", "260804-12"])]
)
def test_a_new_number_corrects_the_reported_one_unless_it_is_another_order(
    admin, task, device, form, numbers
):
    device.ordered(device.claim().json, "260804-1")
    settle(admin, task, order_number="260804-12", total_price="18", **form)
    assert standing(task) == [(number, 1800, "UNPAID") for number in numbers]


def test_another_amount_for_a_settled_and_paid_order_is_a_note(shop, admin, task, silent, device):
    settle(admin, task, order_number="1", total_price="18")
    admin.post("/orders/mark", {"order": "1:1", "payment": "PAID"})
    assert device.ordered(silent, "1", "19.00").json["status"] == "PAID"
    assert standing(task) == [("1", 1800, "PAID")]
    page = words(html(admin.get(f"/tasks/{task.task_id}")))
    assert "Reported at another amount" in page
    assert "Other amount reported ¥19.00" in page


def test_merging_keeps_both_rows_and_counts_one(shop, admin, task, silent):
    # The first release recorded a second order for a second amount.
    with write(admin.actor(), None) as tx:
        for price in (1800, 180_000):
            orders.add(tx, task, OrderDetails("1", price), 1990, "phone", unexpected=False)
    settle(admin, task, order_number="1", total_price="18")
    assert [(order.id, order.merged_into_id) for order in Order.select().order_by(Order.id)] == [
        (1, None),
        (2, 1),
    ]
    assert standing(task) == [("1", 1800, "UNPAID")]
    assert (budget.used(1, clock.now()), unpaid_totals()) == (1800, (1, 1800))
    assert "1,818" not in (overview := admin.get("/overview").text)
    assert "1818" not in overview
    assert "1800.00" not in admin.get("/exports").text
    assert orders.get(1, 2).id == 1


@pytest.mark.parametrize(
    "typed",
    ["260804 - 123", "260804—123", "订单编号：260804-123", "`260804-123", "260804-123\u200c"],
)
def test_a_number_is_known_however_it_was_copied(admin, task, device, typed):
    admin.authorized()
    device.ordered(device.fenced(), "260804-123")
    assert device.ordered(device.fenced(), typed).json["flags"] == ["repeated_number"]


def test_an_unreadable_deadline_loses_no_order_and_can_be_sent_again(task, device):
    work = device.fenced()
    assert device.ordered(work, pay_by="tomorrow").json["status"] == "ORDERED"
    assert device.ordered(work, pay_by="2040-01-01T00:00:00Z").json["status"] == "ORDERED"
    [order] = orders.of_task(task.id)
    assert clock.rfc3339(order.pay_by) == "2040-01-01T00:00:00.000Z"


def test_a_late_word_from_a_silent_buyer_reaches_the_admin(admin, task, silent, device):
    assert device.report(silent, "failed", reason="没提交").json["status"] == "NEEDS_REVIEW"
    row = words(html(admin.get("/orders")).select_one("tr[data-task-id]"))
    assert "reported a failure after permission to submit. 没提交 SO-1 phone" in row


def test_a_buyer_with_permission_is_told_of_an_order_that_came_in(
    admin, clerk, task, device, time_machine
):
    stale = device.claim().json
    time_machine.advance(120)
    url = clerk.post("/buy").location
    seen = COMPLETE | {"goods_id": COMPLETE["goods"], "total_price": "18"}
    assert clerk.post(f"{url}/fence", seen).status_code == 302
    device.ordered(stale)
    page = clerk.get(url).text
    assert "Do not order this" in page
    assert "You may submit" not in page


def test_a_buyer_gets_past_a_task_that_they_put_back(admin, clerk):
    first, second = admin.authorized(2)
    taken = []
    for _ in range(3):
        url = clerk.post("/buy", {"key": key()}).location
        taken += [task.task_id for task in tasks.select("task WHERE status = 'CLAIMED'")]
        clerk.post(f"{url}/put-back")
    assert taken == [first.task_id, second.task_id, first.task_id]
