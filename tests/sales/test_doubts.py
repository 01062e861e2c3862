"""No edit of a list makes a second task that can be bought, and no new sale is held for nothing."""

import pytest

from models.maintenance import checking
from tests.imports.samples import text
from tests.support.selling import every, export_of, sale, stopped
from tests.support.shop import COMPLETE, html, tick, words

WAREHOUSE = "仓库 13800000000 示例路9号"


def line(number, **changes):
    own = {
        "reference": f"00{number}",
        "title": f"衬衫{number}",
        "goods": f"71234567890{number}",
        "color": "藏青",
        "size": "M",
        "quantity": 1,
        "total_price_cap": "30",
        "ship_to": f"测试{number} 1380000000{number} 示例路{number}号",
        "note": "",
    }
    return own | changes


def listing(rows, without=()):
    names = [name for name in rows[0] if name not in without]
    return text([names, *([row[name] for name in names] for row in rows)])


@pytest.fixture
def adds(importer):
    """Imports a list, and says how many of its new tasks can be bought and how many are held."""

    def run(content, *options):
        before = len(every())
        importer.accepts(content, *options)
        asked = stopped()
        held = [task.task_id in asked for task in every()[before:]]
        return held.count(False), held.count(True)

    yield run
    assert checking.faults() == []


EDITS = [
    {"goods": "https://detail.1688.com/offer/650000000002.html"},
    {"goods": "799999999999", "color": "深蓝", "total_price_cap": "35"},
    {"color": "藏青色"},
    {"size": "M码"},
    {"size": "L"},
    {"note": "已下单"},
    {"total_price_cap": "35"},
    {"quantity": 2},
    {"title": "衬衫 已下单"},
    {"ship_to": "测试 13900000000 别处路5号"},
    {"ship_to": "测** 1*******002 ****"},
]


@pytest.mark.parametrize("shape", ["referenced", "customers", "warehouse", "no address"])
def test_no_edit_of_a_running_list_buys_a_row_twice(new_shop, time_machine, adds, subtests, shape):
    without = {"referenced": (), "no address": ("reference", "ship_to")}.get(shape, ("reference",))
    shared = {"ship_to": WAREHOUSE} if shape == "warehouse" else {}
    rows = [line(number, **shared) for number in range(1, 4)]
    assert adds(listing(rows, without)) == (3, 0)
    time_machine.advance(8 * 86_400)
    for edit in EDITS:
        for place in range(3):
            with subtests.test(edit=edit, place=place):
                edited = [*rows[:place], rows[place] | edit, *rows[place + 1 :]]
                assert adds(listing(edited, without))[0] == 0
    assert adds(listing([*rows, line(4, **shared)], without)) == (1, 0)


@pytest.mark.parametrize("edit", [EDITS[0], EDITS[2], EDITS[3], {"size": "中码"}, {"quantity": 2}])
@pytest.mark.parametrize("without", [(), ("reference",), ("reference", "title")])
def test_nor_does_an_edit_of_every_row(adds, edit, without):
    rows = [line(1), line(2)]
    adds(listing(rows, without))
    assert adds(listing([row | edit for row in rows], without))[0] == 0


@pytest.mark.parametrize("column", ["reference", "ship_to", "size", "title", "goods"])
@pytest.mark.parametrize("comes", [True, False])
@pytest.mark.parametrize("referenced", [True, False])
def test_nor_does_a_column_that_comes_or_goes(adds, column, comes, referenced):
    rows, never = [line(1), line(2)], () if referenced else ("reference",)
    first, second = listing(rows, (*never, column)), listing(rows, never)
    adds(first if comes else second)
    assert adds(second if comes else first)[0] == 0


def test_a_reference_that_lost_its_zeros_is_held(adds):
    adds(listing([line(1)]))
    assert adds(listing([line(1, reference="1")])) == (0, 1)


def test_what_is_plainly_new_is_not_held(adds):
    adds(listing([line(1)]))
    assert adds(listing([line(1), line(2, reference="001")])) == (1, 0)  # A second item.
    assert adds(listing([line(1, reference="009")])) == (1, 0)  # The customer's next order.
    stock = [line(number, reference="", ship_to=WAREHOUSE) for number in (3, 4, 5)]
    adds(listing(stock))
    assert adds(listing([row | {"quantity": 5} for row in stock[:2]])) == (2, 0)


def test_customers_may_leave_the_top_of_a_list_and_join_at_its_foot(adds):
    shirt = {"reference": "", "title": "衬衫", "goods": "712345678901"}
    rows = [line(number, **shirt) for number in range(1, 8)]
    adds(listing(rows[:3]))
    assert adds(listing(rows[2:5])) == (2, 0)
    assert adds(listing(rows[5:])) == (2, 0)


def test_two_lines_of_one_order_may_have_the_same_goods(adds):
    assert adds(listing([line(1), line(1, title="衬衫 赠品")])) == (2, 0)
    twice = export_of(sale(line="1"), sale(line="2"), sale(line="2"))
    assert (adds(twice), adds(twice)) == ((2, 0), (0, 0))
    assert adds(export_of(sale(line="3", title="帆布鞋", listing=""))) == (1, 0)
    assert adds(export_of(sale(line="4"))) == (0, 1)


def test_a_line_number_or_a_sku_outweighs_other_words(adds):
    adds(export_of(sale(1, line="7"), sale(2, sku="CS01")))
    renamed = {"title": "新款衬衫", "listing": "", "variant": "黑;M码"}
    assert adds(export_of(sale(1, line="7", **renamed), sale(2, sku="CS01", **renamed))) == (0, 0)
    assert stopped() == {}


def test_either_answer_is_remembered(adds, admin, clerk):
    adds(listing([line(1), line(2)]))
    reworded = listing([line(1, color="藏青色"), line(2, color="红色")])
    assert adds(reworded) == (0, 2)
    *_, same, another = every()
    assert admin.start([another]).status_code == 422
    beside = html(clerk.get("/held")).select_one(f"[data-task-id={same.task_id}]")
    assert ("T000001" in words(beside), words(beside.mark)) == (True, "藏青色")
    admin.post("/held/same", {"one": tick(same), "task": tick(another)})
    admin.post("/held/another", {"task": tick(another)})
    assert [(task.status, task.task_id in stopped()) for task in every()[2:]] == [
        ("CANCELED", False),
        ("DRAFT", False),
    ]
    assert adds(reworded, "--again") == (0, 0)
    assert adds(listing([line(1, color="藏青色"), line(3, reference="001")])) == (1, 0)
    copied = clerk.post(
        "/tasks", {"create_key": "k", "copy": same.task_id, **same.draft.as_typed()}
    )
    assert copied.status_code == 409


def test_the_same_passes_a_new_address_on(adds, admin):
    adds(listing([line(1), line(2)], ["reference"]))
    admin.start(every())
    adds(listing([line(1), line(2, ship_to="别处路5号")], ["reference"]))
    admin.post("/held/same", {"task": tick(every()[2])})
    assert [(task.status, task.ship_to) for task in every()[1:]] == [
        ("DRAFT", "别处路5号"),
        ("CANCELED", "别处路5号"),
    ]


def test_our_own_export_adds_nothing_after_an_edit_on_either_side(shop, adds, clerk):
    task = shop.draft()
    exported = shop.command("export").stdout
    assert adds(exported.replace("黑色", "白色").replace("19.90", "25.00")) == (0, 0)
    clerk.post(f"/tasks/{task.task_id}/edit", COMPLETE | {"version": 1, "quantity": "5"})
    assert adds(exported) == (0, 0)
    assert every()[0].quantity == 5


def test_an_export_from_elsewhere_is_held_where_it_was_past_draft(new_shop, time_machine):
    elsewhere = new_shop()
    elsewhere.person("admin").authorized(reference="A")
    elsewhere.draft(reference="B")
    exported = elsewhere.command("export").stdout
    time_machine.advance(3600)
    here = new_shop()
    here.person("clerk")
    here.draft(reference="C")  # It has the id of the first.
    here.command("import", "-", "--as", "clerk", input=exported)
    assert {task.reference: task.task_id in stopped() for task in every()} == {
        "A": True,
        "B": False,
        "C": False,
    }


def test_a_copy_is_held_when_its_original_turns_up(shop, admin, device, time_machine):
    [task], work = admin.authorized(), device.fenced()
    time_machine.advance(120)
    admin.get("/orders")
    version = shop.reread(task).version
    admin.post(f"/tasks/{task.task_id}/review", {"version": version, "not_ordered": ""})
    assert html(admin.get(f"/tasks/new?copy={task.task_id}")).find(attrs={"name": "copy"})["value"]
    copy = COMPLETE | {"copy": task.task_id, "goods": "799999999999"}
    assert admin.post("/tasks", copy | {"create_key": "a"}).status_code == 302
    assert admin.post("/tasks", copy | {"create_key": "b"}).status_code == 409
    admin.start(every()[1:])
    device.ordered(work)
    assert [(task.status, task.task_id in stopped()) for task in every()] == [
        ("NEEDS_REVIEW", False),
        ("DRAFT", True),
    ]


@pytest.mark.sqlite_only
def test_after_a_restore_imports_are_held_until_an_admin_says_otherwise(shop, adds):
    assert shop.command("restore", "--in-place").exit_code == 0
    shop.restart()
    assert adds(listing([line(1)])) == (0, 1)
    assert shop.person("clerk").post("/held/accounted-for").status_code == 403
    shop.person("admin").post("/held/accounted-for")
    assert adds(listing([line(1), line(2)])) == (1, 0)


@pytest.mark.parametrize("name", ["title", "goods"])
def test_sales_that_were_once_read_as_a_purchase_list_are_held(adds, name):
    """With no reference, phone or variant, and with the shop's own listing for goods."""
    sold = [sale(n, listing="712345678901", street=f"示例路{n}号") for n in range(3)]
    read = {"title": "棉衬衫", "goods": "712345678901"}[name]
    thin = [{name: read, "quantity": 1, "ship_to": f"测试甲 {s['street']}"} for s in sold[:2]]
    assert adds(listing(thin)) == (2, 0)
    assert adds(export_of(*sold)) == (1, 2)


def test_a_list_whose_addresses_gain_a_column_is_held(adds):
    assert adds(listing([line(n, ship_to=f"示例路{n}号") for n in (1, 2)], ["reference"])) == (2, 0)
    assert adds(listing([line(n) for n in (1, 2, 3)], ["reference"])) == (1, 2)
