"""The platforms' exports are read as sales, with their statuses and amounts."""

import pytest

from models.tasks import tasks
from tests.imports.samples import LINK, Preview, stored, text
from tests.support.shop import ROOT

ADDRESS = "测试甲 13800000000 浙江省 杭州市 示例路1号"
BASIC = ["订单编号", "商品标题", "商品规格", "数量", "订单状态"]

EXPORTS = {path.stem: path.read_bytes() for path in ROOT.glob("tests/imports/exports/*.csv")}


def made():
    return tasks.select("task ORDER BY id")


def test_a_platforms_export_becomes_drafts_once(importer):
    assert "read as sales from Douyin" in importer(EXPORTS["douyin"]).stderr
    assert [(t.title, t.sku, t.quantity, t.sale_amount, t.ship_to) for t in made()] == [
        ("棉衬衫", "CS-M", 2, 11800, ADDRESS),
        ("帆布包", "FB", 1, 3000, ADDRESS),
    ]
    assert importer.accepts(EXPORTS["douyin"]) == []


def test_the_suppliers_columns_that_the_shop_added_count(importer):
    names = [*BASIC, "商品ID", "价格", "采购链接", "颜色", "尺码", "单价上限"]
    cells = ["A1", "衬衫", "黑色,M", 2, "待发货", "111222333444", 59, LINK, "炫酷黑", "M码", 20]
    [draft] = importer.accepts(text([names, cells]))
    assert draft[1:7] == ("724851306417", "", "炫酷黑", "M码", 2, 4000)
    assert made()[0].sale_amount == 11800


def test_a_link_in_sales_is_bought_only_if_it_cannot_be_the_shops_own(importer):
    def file(reference, *listing):
        names = [*BASIC, "商品链接", *["商品ID"] * len(listing)]
        return text([names, [reference, reference, "黑色,M", 1, "待发货", LINK, *listing]])

    assert "may be your own listing" in importer.refuses(file("240101-123456789012341"))
    assert importer.accepts(file("240101-123456789012342", "724851306417"))[0].goods_id == ""
    assert importer.accepts(file("240101-123456789012343", "111222333444"))[0].goods_id
    assert importer.accepts(file("2401011234567890123"))[0].goods_id


def test_a_shops_own_list_stays_one_with_a_status_or_a_customers_message(importer):
    names = ["订单号", "商品ID", "颜色", "尺码", "数量", "最高总额", "订单状态", "买家留言"]
    [draft] = importer.accepts(
        text([names, ["A1", 724851306417, "黑", "M", 1, 30, "待发货", "急"]])
    )
    assert (draft.goods_id, draft.color, draft.note) == ("724851306417", "黑", "急")


def test_the_kind_can_be_said_and_is_remembered(importer):
    def file(reference):
        return text([["订单号", "商品", "商品ID", "颜色"], [reference, "裙", "111222333444", "黑"]])

    assert importer.accepts(file("A1"))[0][1:4] == ("111222333444", "", "黑")
    assert importer.accepts(file("A2"), "--kind", "sales")[0][1:4] == ("", "", "")
    assert importer.accepts(file("A3"))[0][1:4] == ("", "", "")


def test_an_unknown_status_is_asked_once(importer):
    def file(*statuses):
        return text([BASIC, *([f"A{n}", "裙", "黑,M", 1, s] for n, s in enumerate(statuses))])

    said = importer.refuses(file("待发货", "待发货（预售）", "风控中", ""))
    assert ("“待发货（预售）” mean?" in said, "“风控中” mean?" in said) == (True, True)
    assert "What does a blank one mean?" in said
    assert "“later” is not one of" in importer.refuses(file("风控中"), "--status", "风控中=later")
    answers = ("--status", "待发货（预售）=buy", "--status", "风控中=skip", "--status", "=skip")
    assert len(importer.accepts(file("待发货", "待发货（预售）", "风控中", ""), *answers)) == 2
    later = importer.accepts(
        file("待发货", "待发货（预售）", "风控中", "", "待发货(预售)", "风控中")
    )
    assert [draft.reference for draft in later] == ["A4"]


def test_one_items_refund_says_nothing_of_the_next(importer):
    rows = [["A1", "裙", "黑,M", 1, "待发货", "退款成功"], ["A1", "鞋", "白,38", 1, "", ""]]
    content = text([[*BASIC, "售后状态"], *rows])
    assert [d.title for d in importer.accepts(content, "--map", "售后状态=sale_status")] == ["鞋"]


def test_a_word_means_what_it_does_in_its_own_column(importer):
    content = text([[*BASIC, "售后状态"], ["A1", "裙", "黑,M", 1, "待发货", "已完成"]])
    assert "“已完成” mean?" in importer.refuses(content)


def test_a_cancellation_gets_through_whatever_else_is_wrong_with_its_row(importer):
    importer.accepts(text([BASIC, ["A1", "裙", "黑,M", 1, "待发货"]]))
    said = importer(text([BASIC, ["A1", "裙", "黑,M", "—件", "已取消"]])).stdout
    assert "Row 2 stopped:" in said
    assert made()[0].status == "CANCELED"


def test_the_address_that_a_customer_changed_to_is_the_one_read(importer):
    names = [*BASIC, "收货人姓名", "收货地址", "修改后的收货地址"]
    rows = [
        ["A1", "裙", "M", 1, "待发货", "甲", "旧路", "新路"],
        ["A2", "裙", "M", 1, "待发货", "乙", "旧路", "null"],
    ]
    assert [draft.ship_to for draft in importer.accepts(text([names, *rows]))] == [
        "甲 新路",
        "乙 旧路",
    ]


@pytest.mark.parametrize(
    ("lines", "amounts"),
    [
        ([("A", "裙", 3, 100), ("A", "鞋", 1, "")], [7500, 2500]),
        (
            [("A", "裙", 1, 59), ("A", "鞋", 1, 59), ("B", "裙", 1, 59), ("B", "帽", 1, 9)],
            [5900, 5900, 5900, 900],
        ),
        ([("A", "裙", 1, 59), ("A", "裙", 1, 59), ("B", "裙", 1, 59)], [5900] * 3),
        ([("A", "裙", 1, 0), ("B", "裙", 1, ""), ("", "裙", 1, "16.666667")], [0, None, 1667]),
    ],
    ids=["said once", "another order's lines differ", "as when sold alone", "odd"],
)
def test_an_orders_amount_counts_once(importer, lines, amounts):
    rows = [
        [ref, title, n, count, "待发货", paid] for n, (ref, title, count, paid) in enumerate(lines)
    ]
    importer.accepts(text([[*BASIC, "实付金额"], *rows]), "--blank-references", "none")
    assert [task.sale_amount for task in made()] == amounts


def test_a_line_that_is_left_out_keeps_its_share(importer):
    content = text(
        [[*BASIC, "订单金额"], *(["A", title, "M", 1, "待发货", 100] for title in "裙鞋")]
    )
    importer.accepts(content, "--leave-out", "3")
    importer.accepts(content)
    assert [task.sale_amount for task in made()] == [5000, 5000]


def test_an_amount_in_another_currency_is_not_taken_for_yuan(importer):
    importer.accepts(EXPORTS["shopify"].replace(b"CNY", b"USD"))
    assert [task.sale_amount for task in made()] == [None, None]


def test_the_preview_names_the_kind_asks_about_statuses_and_lists_what_will_stop(importer, clerk):
    importer.accepts(text([BASIC, ["A1", "裙", "黑,M", 1, "待发货"]]))
    rows = [["A1", "裙", "黑,M", 1, "客服关闭"], ["A2", "鞋", "白,38", 1, "待付款"]]
    preview = Preview.of(clerk, text([BASIC, *rows]))
    assert "It is read as sales" in preview.says()
    assert "“客服关闭”" in preview.says("#questions")
    preview.choose({"status:sale_status:客服关闭": "cancel"})
    assert preview.rows()[2].startswith("2 Stopped")
    assert preview.rows()[3].startswith("3 Not to buy")
    assert made()[0].status == "DRAFT"
    assert "Stopped 1 Not to buy 1" in Preview(clerk, preview.confirm()).says("[role=status]")
    assert [task.status for task in made()] == ["CANCELED"]


def test_the_kind_can_be_changed_in_the_preview(clerk):
    preview = Preview.of(
        clerk, text([["商品", "商品ID", "订单状态"], ["裙", "111222333444", "待发货"]])
    )
    preview.choose({"kind": "purchases"})
    preview.confirm()
    assert stored()[0].goods_id == "111222333444"


def test_the_clerk_lands_on_the_products_only_while_some_are_unknown(clerk):
    landed = Preview(clerk, Preview.of(clerk, EXPORTS["douyin"]).confirm())
    assert landed.url == "/products"
    assert "New but not ready 2, Not to buy 1" in landed.says("[role=status]")
    assert Preview(clerk, Preview.of(clerk, text()).confirm()).url == "/imports/2"
