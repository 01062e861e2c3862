import pytest

from models import clock
from models.access.actors import command_line
from models.buying import attempts
from models.buying.checkout import Checkout
from models.buying.tables import Attempt, Authorization
from models.errors import Conflict
from models.orders import orders
from models.orders.tables import Order
from tests.support.shop import codes, html, key, listed, race


@pytest.fixture
def task(time_machine, admin):
    return admin.authorized(reference="SO-1", ship_to="示例路", note="快")[0]


@pytest.fixture
def states(shop, task):
    """The task's status and that of its newest authorization."""
    newest = (
        Authorization.select()
        .where(Authorization.task_row == task.id)
        .order_by(Authorization.id.desc())
    )
    return lambda: (shop.reread(task).status, newest.clone().get().status)


def test_a_claim_takes_the_oldest_and_its_key_returns_the_same_attempt(shop, admin, task, device):
    [later] = admin.authorized()
    claim_key = key()
    work = device.claim(claim_key).json
    assert work == {
        "attempt_id": work["attempt_id"],
        "task_id": task.task_id,
        "marketplace": "pinduoduo",
        "goods_id": "724851306417",
        "color": "黑色",
        "size": "M",
        "quantity": 2,
        "total_price_cap": "19.90",
        "reference": "SO-1",
        "ship_to": "示例路",
        "note": "快",
        "lease_expires_at": clock.rfc3339(clock.now() + 120_000),
        "expires_at": clock.rfc3339(clock.now() + 28_800_000),
    }
    other = shop.device("other")
    with shop.unchanged():
        assert device.claim(claim_key).json == work
        assert other.claim(claim_key).status_code == 409
        assert other.fence(work).status_code == 404
    assert device.claim().json["task_id"] == later.task_id
    assert device.claim().status_code == 204


def test_the_happy_path_ends_in_one_unpaid_order(shop, admin, task, device, states):
    work = device.claim().json
    assert states() == ("CLAIMED", "ACTIVE")
    assert device.fence(work).json["may_submit"] is True
    assert states() == ("SUBMITTING", "FENCED")
    answer = device.ordered(work, pay_by="2030-08-04T10:00:00Z")
    assert (answer.json["status"], answer.json["flags"]) == ("ORDERED", [])
    assert states() == ("ORDERED", "CONSUMED")
    with shop.unchanged():
        assert device.ordered(work, pay_by="2030-08-04T18:00:00+08:00").json == answer.json
        assert device.report(work, "failed", reason="x").json["code"] == "already_ordered"
    assert listed(admin.get("/tasks?keyword=804-12345")) == [task.task_id]


def test_the_fence_names_every_difference(shop, task, device):
    work = device.claim().json
    seen = {"goods_id": "1", "color": "白色", "size": "m", "quantity": 1, "total_price": "19.91"}
    with shop.unchanged():
        answer = device.fence(work, **seen)
        assert device.fence(work, total_price=19.9).status_code == 400
        assert device.fence(work, total_price="0").status_code == 422
    assert answer.status_code == 422
    assert [field for field, _ in codes(answer)] == list(seen)
    assert device.fence(work, total_price="19.90").status_code == 200


def test_permission_is_given_once_even_to_racing_requests(task, device):
    work = device.claim().json
    answers = race(*[lambda: device.fence(work)] * 6)
    assert (
        sorted(answer.json.get("code", "") for answer in answers) == [""] + ["already_fenced"] * 5
    )


def test_racing_devices_never_share_a_task(shop, admin):
    admin.authorized(3)
    answers = race(*[shop.device(f"phone-{n}").claim for n in range(6)])
    assert sorted(answer.json["task_id"] for answer in answers if answer.status_code == 200) == [
        "T000001", "T000002", "T000003",
    ]  # fmt: skip


def test_a_lease_lasts_while_heartbeats_come(admin, device, states, time_machine):
    work = device.claim().json
    for _ in range(2):
        time_machine.advance(119)
        assert device.heartbeat(work).status_code == 200
    time_machine.advance(120)
    assert device.fence(work).json["code"] == device.heartbeat(work).json["code"] == "lease_lost"
    assert states() == ("PENDING", "ACTIVE")
    second = device.claim().json
    device.report(work, "failed", reason="late")  # It must not disturb the next buyer.
    assert device.fence(second).status_code == 200


def test_nothing_expired_is_claimed_or_fenced_even_if_never_swept(shop, task, admin, time_machine):
    [unclaimed] = admin.authorized()
    shop.person("clerk", "second")
    time_machine.advance(28_799)
    buyer = command_line("default", "admin")
    attempt = attempts.claim(buyer, key()).attempt
    time_machine.advance(1)
    seen = Checkout(task.goods_id, task.color, task.size, task.quantity, 1)
    with pytest.raises(Conflict, match="authorization_expired"):
        attempts.pass_fence(buyer, attempt.attempt_id, seen)
    assert attempts.claim(command_line("default", "second"), key()) is None
    assert shop.reread(unclaimed).status == "PENDING"


def test_a_failure_before_the_fence_returns_the_draft_with_its_reason(
    shop, admin, task, device, states
):
    work = device.claim().json
    device.report(work, "failed", reason="涨价了", total_price="25")
    assert states() == ("DRAFT", "RELEASED")
    page = admin.get("/tasks").text
    assert "涨价了" in page
    assert "Price seen: ¥25.00" in page
    assert device.fence(work).status_code == 409
    admin.start([shop.reread(task)])
    assert "涨价了" not in admin.get("/tasks").text


@pytest.mark.parametrize("ending", ["failed", "unknown", "silence"])
def test_after_the_fence_only_an_order_avoids_review(shop, device, states, time_machine, ending):
    work = device.fenced()
    if ending == "silence":
        time_machine.advance(119)
        device.heartbeat(work)
    else:
        device.report(work, ending, reason="卡住了")
    time_machine.advance(1 if ending == "silence" else 30 * 86_400)
    assert device.claim().status_code == 204
    assert states() == ("NEEDS_REVIEW", "FENCED")
    assert device.fence(work).json["code"] == "already_fenced"

    assert device.ordered(work).json["status"] == "ORDERED"
    assert states() == ("ORDERED", "CONSUMED")


def test_an_order_above_the_cap_or_with_a_known_number_is_recorded_and_flagged(admin, task, device):
    def asked():
        return [each["data-alert"] for each in html(admin.get("/alerts")).select("[data-alert]")]

    admin.authorized()
    assert device.ordered(device.fenced(), total_price="19.91").json["flags"] == ["over_cap"]
    assert asked() == ["over_cap"]
    assert device.ordered(device.fenced()).json["flags"] == ["repeated_number"]
    assert "repeated_number" in asked()


def test_an_order_from_a_lapsed_lease_stops_the_next_buyer(shop, device, states, time_machine):
    stale = device.claim().json
    time_machine.advance(120)
    current = device.claim().json
    assert device.ordered(stale).json["flags"] == ["unexpected"]
    assert states() == ("NEEDS_REVIEW", "REVOKED")
    assert device.fence(current).json["code"] == "authorization_revoked"
    assert Attempt.select().where(Attempt.outcome.is_null()).count() == 0


def test_two_orders_for_one_task_are_both_kept_for_review(task, device, states, time_machine):
    stale = device.claim().json
    time_machine.advance(120)
    current = device.fenced()
    device.ordered(stale, "1")
    assert states() == ("NEEDS_REVIEW", "FENCED")
    device.ordered(current, "2")
    assert states() == ("NEEDS_REVIEW", "CONSUMED")
    assert [order.order_number for order in orders.of_task(task.id)] == ["1", "2"]


def test_an_order_for_a_canceled_task_is_kept_and_holds_its_twin(shop, admin, task, device, states):
    work = device.claim().json
    device.report(work, "failed", reason="售罄")
    admin.post(f"/tasks/{task.task_id}/cancel", {"version": shop.reread(task).version})
    [twin] = admin.authorized(reference="SO-1")

    assert device.ordered(work).status_code == 200

    assert states() == ("NEEDS_REVIEW", "RELEASED")
    assert Order.select().count() == 1
    assert device.claim().status_code == 204
    assert codes(admin.start([shop.reread(twin)])) == [(twin.task_id, "held")]


def test_a_revoked_device_can_do_nothing_more(shop, task, device):
    work = device.fenced()
    shop.command("device", "revoke", "phone")
    with shop.unchanged():
        answers = [device.claim(), device.heartbeat(work), device.fence(work), device.ordered(work)]
    assert {(each.status_code, each.mimetype) for each in answers} == {
        (401, "application/problem+json")
    }
    assert not any("Set-Cookie" in each.headers for each in answers)


def test_a_device_gets_only_the_marketplaces_that_its_claim_names(admin, device):
    def claim(*marketplaces):
        return device.post("/device/claims", {"claim_key": key(), "marketplaces": marketplaces})

    admin.authorized(goods="https://detail.1688.com/offer/612345678901.html")
    admin.authorized(goods="https://item.taobao.com/item.htm?id=712345678901")
    admin.authorized()
    assert device.claim().json["marketplace"] == "pinduoduo"
    assert device.claim().status_code == 204
    assert claim().status_code == claim("amazon").status_code == 400
    work = claim("taobao", "pinduoduo").json
    assert (work["marketplace"], work["goods_id"]) == ("taobao", "712345678901")
    assert claim("taobao").status_code == 204
    assert claim("1688").json["task_id"] == "T000001"


def test_a_trouble_that_a_device_names_stops_the_same_goods(shop, admin, device):
    made = admin.authorized(3)
    device.report(device.claim().json, "failed", reason="The app froze")
    assert shop.reread(made[2]).status == "PENDING"
    device.report(device.claim().json, "failed", reason="商品已下架", trouble="delisted")
    assert device.claim().status_code == 204
    assert {shop.reread(task).trouble for task in made} == {"delisted"}


def test_a_device_whose_token_is_replaced_can_still_report(shop, owner, device):
    owner.authorized()
    work = device.fenced()
    button = html(owner.get("/team")).select_one("[formaction$=replace-token]")
    form = {"credential": button["value"], "key": key()}
    secret = html(owner.post(button["formaction"], form)).select_one(".secret").text
    with shop.unchanged():
        assert device.ordered(work).status_code == 401
        assert owner.post(button["formaction"], form).status_code == 409
    device.token = secret
    assert device.ordered(work).json["status"] == "ORDERED"

    replaced = shop.command("device", "replace-token", "phone").stdout.strip()
    assert device.claim().status_code == 401
    device.token = replaced
    assert device.claim().status_code == 204
    assert ("device.token_replaced", "owner", "session") in shop.audit()
