"""What the customer last asked for is what gets bought, in whatever order the files come."""

import pytest

from tests.support.selling import GOODS, every, sale
from tests.support.shop import html, words

HERE, MOVED = "浙江省杭州市示例路1号", "上海市别处路5号"
MASKED = {"name": "测**", "phone": "1*******001", "street": "浙江省杭州市****"}
NO_ONE = {"name": "", "phone": ""}


def line(**changes):
    return sale(**{"line": "6900000000000000012"} | changes)


def to(street, who="测试甲 13800000001"):
    return f"{who} {street}"


def begin(trade, row):
    """Take a sale as far as an authorization."""
    trade.hear(row)
    trade.source()
    trade.authorize()


CHANGES = {
    "a hyphen moves": ("street", ["示例路1-1102", "示例路11-102"], "ship_to", to("示例路11-102")),
    "letters swap": ("street", ["1号A座B单元", "1号B座A单元"], "ship_to", to("1号B座A单元")),
    "a hyphen goes": ("variant", ["黑色;1-2米", "黑色;12米"], "size", "12米"),
    "twice": ("variant", ["黑色;M", "白色;M", "红色;M"], "color", "红色"),
    "quantity back": ("quantity", [1, 3, 1], "quantity", 1),
    "colour back": ("variant", ["黑色;M", "白色;M", "黑色;M"], "color", "黑色"),
    "address back": ("street", [HERE, MOVED, HERE], "ship_to", to(HERE)),
}


@pytest.mark.parametrize(("column", "values", "field", "last"), CHANGES.values(), ids=CHANGES)
def test_a_newer_file_changes_what_is_bought(trade, column, values, field, last):
    begin(trade, line(**{column: values[0]}))
    for value in values[1:]:
        assert "Changed" in trade.hear(line(**{column: value}))
    trade.source()
    assert (trade.asked(), [getattr(each, field) for each in trade.buy()]) == ([], [last])


@pytest.mark.parametrize(
    ("typed", "change"),
    [({"size": "L"}, {"variant": "黑色;XL"}), ({"quantity": "2"}, {"quantity": 3})],
)
def test_what_was_typed_does_not_come_back_with_a_change_back(trade, typed, change):
    trade.hear(line())
    trade.source()
    trade.edit(every()[0], **typed)
    trade.hear(line(**change))
    trade.hear(line())
    assert [(each.size, each.quantity) for each in trade.buy()] == [("M", 1)]


@pytest.mark.parametrize("referenced", [True, False])
@pytest.mark.parametrize("case", ["a hyphen moves", "letters swap", "a hyphen goes"])
def test_a_small_change_is_seen_without_line_numbers_or_times(trade, case, referenced):
    column, values, field, last = CHANGES[case]
    named = {} if referenced else {"reference": ""}
    other = sale(2, title="帆布鞋", listing="", name="测试乙", street=MOVED, **named)
    for value in values:
        trade.hear(sale(**named, **{column: value}), other, dated=False)
        trade.source()
    if trade.asked():
        trade.answer("same")
        trade.source()
    assert [getattr(each, field) for each in trade.buy() if MOVED not in each.ship_to] == [last]


@pytest.mark.parametrize("case", ["quantity back", "colour back", "address back"])
@pytest.mark.parametrize("answer", ["take", "keep"])
def test_a_change_back_in_a_file_with_no_times_is_asked_about_once(trade, case, answer):
    column, values, field, last = CHANGES[case]
    for value in values:
        trade.hear(line(**{column: value}), dated=False)
        trade.source()
    assert (trade.asked(), trade.buy()) == (["which_is_newer"], [])
    trade.answer(answer)
    trade.hear(line(**{column: values[-1]}), dated=False)
    [bought] = trade.buy()
    assert (trade.asked(), getattr(bought, field) == last) == ([], answer == "take")


@pytest.mark.parametrize(("answer", "quantity"), [("keep", 3), ("take", 1)])
def test_an_older_file_that_was_never_imported_undoes_nothing_unasked(trade, answer, quantity):
    older, newer = trade.export(line()), trade.export(line(quantity=3))
    trade.take(newer, older)
    trade.source()
    assert (trade.asked(), trade.buy()) == (["which_is_newer"], [])
    trade.answer(answer)
    trade.take(older, newer)
    assert (trade.asked(), [each.quantity for each in trade.buy()]) == ([], [quantity])


def test_an_older_file_that_comes_again_does_nothing_and_the_preview_says_why(trade):
    older, newer = trade.export(line()), trade.export(line(quantity=3))
    assert "only repeats what was said before" in trade.take(older, newer, older)
    trade.source()
    assert (trade.asked(), [each.quantity for each in trade.buy()]) == ([], [3])


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("status", ["已发货", "已关闭"])
def test_a_sale_first_seen_as_over_is_not_bought_from_an_older_file(trade, status, dated):
    older = trade.export(line(), dated=dated)
    trade.take(trade.export(line(status=status), dated=dated), older)
    trade.source()
    assert trade.buy() == []


def test_a_sale_that_is_shipped_while_it_waits_for_an_answer_is_not_bought(trade):
    trade.hear(line(after="退款中"))
    trade.hear(line(status="已发货", after="售后关闭"))
    assert (trade.asked(), every()) == ([], [])


def test_a_sale_that_was_wanted_after_all_is_bought_to_its_address(trade):
    trade.hear(line(status="已关闭"), dated=False)
    trade.hear(line(), dated=False)
    trade.answer("take")
    trade.source()
    assert [each.ship_to for each in trade.buy()] == [to(HERE)]


def test_an_old_file_does_not_stop_a_sale_whose_refund_was_withdrawn(trade):
    begin(trade, line())
    trade.take(asking := trade.export(line(after="退款中")))
    assert (trade.asked(), trade.buy()) == (["refund_asked"], [])
    trade.hear(line(after="售后关闭"))
    trade.take(asking)
    assert (trade.asked(), len(trade.buy())) == ([], 1)


@pytest.mark.parametrize(
    ("row", "ship_to"),
    [
        (MASKED, [to(HERE)]),
        (NO_ONE | {"street": "浙江省杭州市"}, [to(HERE)]),
        (NO_ONE | {"street": ""}, [to(HERE)]),
        ({"name": "王**", "phone": "1*******999", "street": "广东省深圳市****"}, []),
        (NO_ONE | {"street": "广东省深圳市"}, []),
    ],
)
def test_part_of_an_address_counts_only_where_it_disagrees(trade, row, ship_to):
    begin(trade, line())
    trade.hear(line(**row))
    assert [each.ship_to for each in trade.buy()] == ship_to


def test_a_masked_move_is_bought_once_the_address_is_revealed(trade):
    trade.hear(line())
    trade.source()
    trade.hear(line(**MASKED | {"street": "上海市****"}))
    trade.hear(line(street=MOVED))
    assert [each.ship_to for each in trade.buy()] == [to(MOVED)]


@pytest.mark.parametrize("named", [{}, {"line": ""}, {"line": "", "listing": ""}])
def test_a_row_that_is_canceled_and_also_retitled_is_not_bought(trade, named):
    begin(trade, line(**named))
    trade.hear(line(**named, title="新款衬衫", status="已关闭"))
    assert trade.buy() == []
    if trade.asked():
        trade.answer("same")
    assert [task.status for task in every()] == ["CANCELED"]


@pytest.mark.parametrize("column", ["note", "memo"])
def test_a_later_message_stops_an_authorized_task_and_reaches_the_buyer(trade, column):
    begin(trade, line())
    trade.hear(line(**{column: "改要L码"}))
    assert (trade.asked(), trade.buy()) == (["new_note"], [])
    assert "改要L码" in words(trade.questions()[0])
    trade.answer("read")
    trade.edit(every()[0], size="L")
    trade.hear(line(**{column: "改要L码"}))
    assert [(each.size, "改要L码" in each.note) for each in trade.buy()] == [("L", True)]


def test_a_memo_is_new_even_if_the_last_one_had_its_letters(trade):
    begin(trade, line(note="请快", memo="XL码"))
    trade.hear(line(memo="XL码"))
    assert trade.asked() == []
    trade.hear(line(note="请快", memo="L码"))
    assert (trade.asked(), every()[0].note) == (["new_note"], "请快\nL码")


@pytest.mark.parametrize(
    ("change", "shown"),
    [({"street": MOVED}, MOVED), ({"quantity": 7}, "7"), ({"variant": "白色;L"}, "白色;L")],
)
@pytest.mark.parametrize("answer", ["passed_on", "as_ordered"])
def test_a_change_after_the_order_is_shown_and_asked_once(trade, change, shown, answer):
    trade.hear(line())
    trade.source()
    trade.buy()
    trade.hear(line(**change))
    assert trade.asked() == ["changed_after_order"]
    assert shown in words(html(trade.clerk.get("/tasks/T000001")).mark)
    trade.answer(answer)
    trade.hear(line(**change))
    assert (trade.asked(), trade.buy()) == ([], [])
    trade.hear(line())  # Only a supplier who has the change must be told of its end.
    assert trade.asked() == ["changed_after_order"] * (answer == "passed_on")


@pytest.mark.parametrize("way", ["again", "copy"])
@pytest.mark.parametrize("has_failed", [True, False])
def test_a_second_try_goes_to_the_new_address(trade, way, has_failed):
    trade.hear(line())
    trade.source()
    trade.buy()
    trade.hear(line(street="示例路2号" if has_failed else MOVED))
    trade.answer("lapse")
    trade.hear(line(street=MOVED))
    assert (trade.asked(), trade.buy()) == (["unbought"], [])
    assert MOVED in trade.clerk.get("/tasks/T000001").text
    trade.answer("again") if way == "again" else trade.copy(every()[0])
    assert (trade.asked(), [each.ship_to for each in trade.buy()]) == ([], [to(MOVED)])


@pytest.mark.parametrize("skus", [("CS", "XZ"), ("", "")])
def test_a_line_that_changes_to_another_product_takes_its_goods_and_amount(trade, skus):
    begin(trade, line(sku=skus[0]))
    trade.hear(line(sku=skus[1], title="帆布鞋", listing="3600000000000000002", amount="80.00"))
    assert trade.buy() == []
    trade.source(goods="799999999999")
    assert [each.goods_id for each in trade.buy()] == ["799999999999"]
    assert [(task.sku, task.sale_amount) for task in every()] == [(skus[1], 8000)]


def test_an_amount_that_alone_changes_is_taken_and_stops_nothing(trade):
    begin(trade, line())
    trade.hear(line(amount="49.00"))
    assert [(task.status, task.sale_amount) for task in every()] == [("PENDING", 4900)]
    assert trade.sold() == 4900


def test_a_new_virtual_number_is_no_move(trade):
    begin(trade, line(phone="17000000001-1234"))
    trade.hear(line(phone="17000000002-6893"))
    assert (trade.asked(), every()[0].status) == ([], "PENDING")
    [bought] = trade.buy()
    assert (bought.goods_id, "17000000002" in bought.ship_to) == (GOODS, True)
    trade.hear(line(phone="17000000003-1111"))
    assert trade.asked() == []


def test_a_row_that_is_given_the_other_line_leaves_its_own_to_the_other_row(trade):
    trade.hear(sale(variant="黑色;M"), sale(variant="白色;L"))
    trade.source(goods=GOODS)
    black, white = every()
    trade.hear(sale(variant="黑色;XL"), sale(variant="白色;XXL"))
    trade.answer("same", white.sale_id)
    assert trade.asked() == ["maybe_same"]
    assert black.size not in [each.size for each in trade.buy()]
