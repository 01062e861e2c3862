"""Each platform's export is known by its profile, and asks nothing.

A profile has a file of its name in exports/, with made-up values. One of sales has two lines to buy
that came to 118.00 and 30.00, and rows that are not to be bought. A buyer's list has a shipped
order of 18.00 and a closed one.
"""

import csv
import io
from datetime import UTC, datetime

import pytest

from models import clock
from models.imports import headings, kinds, profiles
from models.imports.reading import sales
from tests.imports.samples import plan_of, read, text, xlsx
from tests.support.shop import ROOT

ADDRESS = "测试甲 13800000000 浙江省 杭州市 示例路1号"
STREET_FIRST = "测试甲 13800000000 示例路1号 杭州市 浙江省"
ABROAD = "Ann Example 2025550100 1 Example St Portland OR US"
FOREIGN = {"shopee": "XXX", "shopee-taiwan": "TWD", "tiktok": "USD", "amazon": "USD", "ebay": "USD"}
OF_SALES = [p.file for p in profiles.every() if p.kinds == ["sales"] and p.half != "orders"]
OF_ORDERS = [profile.file for profile in profiles.every() if profile.kinds == ["orders"]]
TRADITIONAL = str.maketrans(
    "订单编号码货买卖价额数态状规称属后", "訂單編號碼貨買賣價額數態狀規稱屬後"
)

pytestmark = pytest.mark.usefixtures("shop")


def export(name):
    content = (ROOT / f"tests/imports/exports/{name}.csv").read_text(encoding="utf-8")
    return list(csv.reader(io.StringIO(content)))


def changed(rows, **cells):
    """The first row under the headings gets other cells, and the file any new column."""
    header, first, *others = rows
    merged = dict(zip(header, first, strict=True)) | cells
    return [list(merged), list(merged.values()), *others]


@pytest.mark.parametrize("name", OF_SALES)
def test_a_platforms_sales_are_read_with_no_question(name):
    plan = plan_of(export(name))
    assert (plan.kind.name, plan.layout.profile.file, plan.notices) == ("sales", name, [])
    said = read(export(name))
    address = ABROAD if FOREIGN.get(name) == "USD" else ADDRESS
    address = STREET_FIRST if name == "woocommerce" else address
    to_buy = [each for each in said if each.status == "buy"]
    assert [(s.title, s.sku, s.quantity, s.amount, s.ship_to) for s in to_buy] == [
        ("棉衬衫", "CS-M", 2, 11800, address),
        ("帆布包", "FB", 1, 3000, address),
    ]
    assert len(said) > len(to_buy)
    assert {(s.currency, s.goods_id, s.color, s.note) for s in said} == {
        (FOREIGN.get(name, ""), "", "", "")
    }


@pytest.mark.parametrize("name", OF_ORDERS)
def test_a_buyers_list_is_read_with_no_question(name):
    plan = plan_of(export(name))
    assert (plan.kind.name, plan.layout.profile.file, plan.notices) == ("orders", name, [])
    shipped, closed = read(export(name))
    assert shipped[:5] == (
        *("4000000000000000011", "shipped", 1800, None),
        [("圆通速递", "YT0000000000011")],
    )
    assert (closed.progress, bool(closed.event_at)) == ("lapsed", True)


@pytest.mark.parametrize("name", [*OF_SALES, *OF_ORDERS, "taobao-orders"])
def test_remarks_traditional_characters_and_more_columns_make_no_difference(name):
    header, *rows = export(name)
    expected = read([header, *rows])
    remarked = [f"{each}（以后台为准）" for each in header]
    traditional = [each.translate(TRADITIONAL) for each in header]
    for other in (remarked, traditional):
        assert read([other, *rows]) == expected
    wider = [["活动", *header, "利润"], *(["周年庆", *row, "9"] for row in rows if row[1:])]
    assert read(xlsx([["订单导出"], *wider])) == expected


def test_every_profile_uses_only_the_meanings_and_actions_of_its_kind():
    for profile in profiles.every():
        if profile.kinds != ["template"]:
            kind = kinds.get(profile.kinds[0])
            assert {entry.meaning for entry in profile.entries.values()} <= {*kind.meanings}
            assert {*profile.actions.values()} <= {*kind.actions}, profile.file
            assert {*profile.of_order} <= {*kind.meanings}
        assert profile.name_zh


def test_a_remark_that_makes_it_another_column_is_not_dropped():
    assert headings.forms("数量(退货)") == ["数量(退货)"]
    [said] = read([["商品", "数量(箱)", "数量"], ["裙", 1, 24]])
    assert said.quantity == 24


def test_a_word_that_platforms_use_differently_is_known_only_in_their_files():
    assert read(changed(export("shopify"), **{"Financial Status": "pending"}))[0].status == "unpaid"
    plan = plan_of([["Order ID", "Product Name", "Order Status"], ["A1", "Dress", "pending"]])
    assert [question.code for question in plan.questions] == ["which_status"]


def test_a_column_added_to_an_export_is_asked_about_if_it_speaks_of_refunds():
    plan = plan_of(changed(export("douyin"), 客服记录="客户已退款"))
    assert [(p.code, p.facts["meaning"]) for p in plan.proposals] == [
        ("looks_like_refund", "after_sales_status")
    ]


def test_taobaos_two_files_are_halves_unless_one_has_it_all():
    def halves(rows):
        return {row.half for row in sales.sale_rows(plan_of(rows))}

    assert halves(export("taobao-orders")) == {"orders"}
    assert halves([row[:-3] for row in export("taobao-items")]) == {"items"}
    assert halves(export("taobao-items")) == {""}
    assert [each.ship_to[-5:] for each in read(export("taobao-orders"))] == [
        "示例路1号",
        "示例路2号",
    ]


@pytest.mark.parametrize(
    ("after_sales", "amount", "expected"),
    [
        ("没有申请退款", "无退款申请", ("buy", 0)),
        ("退款关闭", "3", ("buy", None)),
        ("买家已经申请退款，等待卖家同意", "3", ("refund_asked", None)),
        ("买家已经退货，等待卖家确认收货", "118", ("refund_asked", None)),
        ("退款成功", "3", ("refund", 300)),
        ("退款成功", "118", ("refund", 11800)),
        ("退款成功", "0", ("refund", None)),
        ("", "3", ("refund", 300)),
        ("换货待买家收货", "", ("exchange", None)),
    ],
)
def test_only_money_that_went_back_is_a_refund(after_sales, amount, expected):
    said = read(changed(export("taobao-items"), 退款状态=after_sales, 退款金额=amount))[0]
    assert (said.status, said.refunded, said.amount) == (*expected, 11800)


def test_a_sale_that_was_shipped_says_so_whatever_came_later():
    def state(**cells):
        return read(changed(export("pinduoduo"), **cells))[0][:2]

    assert state(订单状态="已收货", 售后状态="退款成功") == ("refund", True)
    assert state(订单状态="已发货，退款成功") == ("cancel", True)
    assert state(订单状态="未发货，退款成功") == ("cancel", False)


def test_units_that_woocommerce_refunded_take_their_money_with_them():
    header, *rows = export("woocommerce")
    quantity = header.index("Quantity (- Refund)")
    rows[0][quantity], rows[1][quantity] = "1", "0"
    said = read([[*header, "Order Refund Amount"], *([*row, 89] for row in rows[:2])])
    assert [(each.status, each.amount) for each in said] == [("buy", 5900), ("cancel", 0)]


def test_an_orders_refund_that_may_be_one_whole_line_is_of_unknown_size_until_it_ships():
    def refunds(amount, **cells):
        refunded = {"Financial Status": "partially_refunded", "Refunded Amount": amount}
        said = read(changed(export("shopify"), **refunded, **cells))
        return [(each.status, each.refunded) for each in said[:2]]

    assert refunds("7.40") == [("refund", 590), ("refund", 150)]
    assert refunds("30") == [("refund", None)] * 2
    assert refunds("148") == [("refund", 11800), ("refund", 3000)]


def test_times_give_the_deadline_and_the_latest_event_but_never_a_promise():
    def at(*parts):
        return clock.instant(datetime(*parts, tzinfo=UTC))

    times = {"订单提交时间": "2024/1/2 8:00", "支付完成时间": "2024-01-02 09:00:00"}
    rows = changed(export("douyin"), **times, 承诺发货时间="2024-01-04", 订单完成时间="2199-01-01")
    first = sales.sale_rows(plan_of(rows))[0]
    assert (first.said.sold_at, first.event_at) == (at(2024, 1, 2, 0), at(2024, 1, 2, 1))
    assert first.said.ship_by == at(2024, 1, 4, 15, 59, 59)
    assert read(export("tiktok"))[0].sold_at == read(export("amazon"))[0].sold_at


def test_a_time_that_could_be_read_in_two_ways_is_not_guessed():
    plan = plan_of(changed(export("douyin"), 承诺发货时间="01/02/2024"))
    assert (plan.valid[0].value.ship_by, plan.notices[0].code) == (None, "time_not_read")


def test_long_ciphertext_keeps_its_marks_and_the_region():
    secret = f"##{'a1B/' * 60}==#1##"
    address = read(changed(export("douyin"), 收件人=secret, 详细地址=secret))[0].ship_to
    assert (address[:4], address[-6:], "浙江省 杭州市" in address) == ("##a1", "==#1##", True)


def test_a_closed_refund_in_a_buyers_list_has_no_amount():
    header = ["订单号", "订单状态", "实付金额", "退款状态", "退款金额"]
    rows = [["1001", "待发货", 18, "退款关闭", 5], ["1002", "交易关闭", 18, "退款成功", ""]]
    closed, whole = read([header, *rows], kind="orders")
    assert (closed.progress, closed.refunded, closed.refund_closed) == ("paid", None, True)
    assert (whole.progress, whole.refund_closed) == ("refunded", False)


def test_a_list_of_orders_says_what_it_cannot_bring(shop):
    def said(*rows):
        shop.person("admin")
        return shop.command("order", "import", "-", "--as", "admin", input=text(rows)).stderr

    assert "has no statuses" in said(["订单号", "实付金额"], ["1001", 18])
    assert "brings no parcel" in said(["订单号", "订单状态"], ["1001", "待收货"])
    assert "looks like tracking" in said(["订单号", "面单"], ["1001", "YT0000000000011"])


@pytest.mark.parametrize(
    ("name", "heading", "cell"),
    [
        ("pinduoduo", "是否取消", "是"),
        ("bought-1688", "是否退款", "是"),
        ("bought-1688", "备注", "已退款"),
        ("douyin", "物流状态", "已发货"),
        ("shopify", "订单类型", "已取消"),
        ("shopify", "(处理)", "客户不要了"),
    ],
)
def test_a_wildcard_or_a_usual_word_hides_no_telling_column(name, heading, cell):
    plan = plan_of(changed(export(name), **{heading: cell}))
    assert [c.heading for c in plan.layout.columns if c.question] == [heading]


def test_a_column_added_to_our_own_export_is_asked_about():
    plan = plan_of(
        [["task_id", "version", "title", "refunded", "处理"], ["T1", 1, "裙", 5, "已退款"]]
    )
    assert [c.heading for c in plan.layout.columns if c.question] == ["处理"]


@pytest.mark.parametrize(
    "typed",
    [
        "13/01/2024 8:00",
        "1/13/2024 8:00 AM",
        "13.1.2024 08:00",
        "13 Jan 2024 08:00",
        "January 13, 2024 8:00",
        "45304.3333333",
    ],
)
def test_a_time_that_has_one_reading_is_read(typed):
    said = read(changed(export("douyin"), 承诺发货时间=typed, 订单提交时间=typed))[0]
    assert said.sold_at == said.ship_by == clock.instant(datetime(2024, 1, 13, tzinfo=UTC))


def test_a_day_of_shipping_says_shipped_even_if_it_is_not_read():
    header = ["Order Number", "Item Title", "Quantity", "Sold For", "Shipped On Date"]
    plan = plan_of([header, ["11-1", "Mug", 1, "$5", "1/2/2024"]])
    assert (plan.valid[0].value.status, plan.notices[0].code) == ("skip", "time_not_read")


def test_an_amount_may_have_a_decimal_comma():
    def amount(typed):
        return read(changed(export("douyin"), 订单应付金额=typed, 平台实际承担优惠金额=0))[0].amount

    assert [*map(amount, ("12,50 €", "1.299,5", "1,299"))] == [1250, 129950, 129900]


def test_the_order_of_columns_and_the_width_of_a_character_make_no_difference():
    header, first, *others = rows = export("woocommerce")
    assert read([row[::-1] for row in rows]) == read(rows)
    wide = str.maketrans("0123456789", "０１２３４５６７８９")
    retyped = [first[0].translate(wide), *(c.replace(" - ", "\xa0– ") for c in first[1:])]
    assert read([header, retyped, *others]) == read(rows)
