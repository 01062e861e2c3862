"""A sale that is canceled or changed: its task follows, or its order is flagged."""

import pytest

from models.maintenance import checking
from tests.support.selling import every, export_of, give_sources, sale
from tests.support.shop import html, tick, words

MOVED = "上海市别处路5号"


@pytest.fixture
def stages(importer, clerk, admin, device):
    """Four sales, whose tasks are ordered, claimed, authorized and a draft."""
    importer.accepts(export_of(*map(sale, range(4))))
    give_sources(clerk, units="2", shipping="5")
    admin.start(every()[:3])
    device.ordered(device.fenced())
    yield device.claim().json
    assert checking.faults() == []


def again(importer, *options, **changes):
    result = importer(export_of(*(sale(number, **changes) for number in range(4))), *options)
    assert (result.exit_code, len(every())) == (0, 4), result.output
    return result.stdout


def states():
    return [(task.status, task.warnings) for task in every()]


def test_a_canceled_sale_is_stopped_or_flagged_and_the_preview_says_so(
    shop, importer, stages, device
):
    with shop.unchanged():
        said = again(importer, "--dry-run", status="已关闭")
    assert "the order of task T000001 is flagged" in said
    assert "revokes and cancels task T000002" in said
    assert "cancels draft T000004" in said
    again(importer, status="已关闭")
    assert states() == [("ORDERED", "customer_canceled"), *[("CANCELED", "")] * 3]
    assert device.fence(stages).status_code == 409
    before = every()
    again(importer)  # An older file brings none of them back.
    assert every() == before


def test_a_shipped_sale_stops_only_what_is_unbought_and_an_unpaid_one_nothing(importer, stages):
    before = every()
    again(importer, status="待付款")
    assert every() == before
    again(importer, status="已发货")
    assert states() == [("ORDERED", ""), *[("CANCELED", "")] * 3]


def test_a_new_address_or_quantity_changes_what_it_still_can(importer, stages):
    again(importer, street=MOVED, quantity=3)
    assert states() == [("ORDERED", "sale_changed"), *[("DRAFT", "")] * 3]
    values = [(MOVED in t.ship_to, t.quantity, t.total_price_cap) for t in every()]
    assert values == [(False, 2, 4500), *[(True, 6, 12500)] * 3]
    before = every()
    again(importer, street=MOVED, quantity=3)
    assert "Ship to" in again(importer)  # The older file is only pointed out.
    assert every() == before


def test_a_masked_address_waits_and_never_replaces_a_real_one(importer, stages, admin):
    masked = {"name": "测**", "phone": "1*******001", "street": "浙江省杭州市****"}
    before = every()
    assert "differs" not in again(importer, **masked)
    assert every() == before
    importer.accepts(export_of(sale(9, **masked)))
    assert admin.start(every()[4:]).json["errors"][0]["code"] == "address_masked"
    importer.accepts(export_of(sale(9)))
    assert admin.start(every()[4:]).status_code == 200


def test_another_variant_on_the_same_line_is_not_bought_unseen(importer, clerk, admin):
    importer.accepts(export_of(sale(line="1")))
    give_sources(clerk)
    admin.start(every())
    importer.accepts(export_of(sale(line="1", variant="黑色;XL")))
    [task] = every()
    assert (task.status, bool(task.held), task.reason_text) == ("DRAFT", True, "黑色;XL")


def test_a_refunded_line_leaves_the_rest_of_its_order_alone(importer):
    rows = (sale(status="已关闭"), sale(), sale(variant="黑色;L", status="已关闭"))
    assert len(importer.accepts(export_of(*rows))) == 1
    assert importer.accepts(export_of(*rows)) == []
    assert [(task.status, bool(task.held)) for task in every()] == [("DRAFT", False)]


def test_a_clerk_stops_tasks_whatever_has_become_of_them(stages, clerk, admin):
    seen = every()
    admin.start(seen[3:])
    answer = clerk.post("/tasks/stop", {"task": [*map(tick, seen)]}, follow=True)
    assert states() == [("ORDERED", "customer_canceled"), *[("CANCELED", "")] * 3]
    assert "ordered: 3. Too late to stop, and flagged on Orders: T000001." in words(html(answer))


def test_a_clerk_calls_a_changed_task_back_or_flags_it(stages, clerk):
    assert clerk.post("/tasks/T000002/changed").location == "/tasks/T000002/edit"
    clerk.post("/tasks/T000001/changed")
    assert states()[:2] == [("ORDERED", "sale_changed"), ("DRAFT", "")]


def test_an_order_that_turns_up_for_a_canceled_sale_is_flagged(importer, stages, device):
    again(importer, status="已关闭")
    device.ordered(stages, "260804-123456789012346")
    assert states()[1] == ("NEEDS_REVIEW", "customer_canceled")


def test_a_canceled_sale_can_be_bought_again_once(importer, stages):
    again(importer, status="已关闭")
    content = export_of(sale(3))
    assert [draft.quantity for draft in importer.accepts(content, "--again")] == [2]
    assert importer.accepts(content, "--again") == []
    assert every()[4].sale_id == every()[3].sale_id
    importer.accepts(export_of(sale(3, status="已关闭")))
    assert every()[4].status == "CANCELED"


@pytest.mark.parametrize("was_imported", [False, True])
def test_a_cancellation_in_other_words_holds_the_task(importer, clerk, admin, was_imported):
    importer.accepts(export_of(sale()))
    give_sources(clerk)
    admin.start(every())
    if was_imported:
        importer.accepts(export_of(sale(variant="黑;M码")))
    importer.accepts(export_of(sale(variant="黑;M码", status="已关闭")))
    assert [(task.status, task.reason) for task in every()][:1] == [("DRAFT", "maybe_canceled")]
    assert admin.start(every()[:1]).status_code == 422
