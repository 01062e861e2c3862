"""A file that no profile knows is shown once, and nothing that matters in it is guessed."""

import io
from itertools import permutations

import pytest
from openpyxl import load_workbook

from models.imports import downloads
from models.imports.reading import sales
from tests.imports.samples import HEADER, ROWS, Preview, plan_of, read, row, stored, text

SALES = ["订单编号", "商品标题", "商品规格", "数量", "订单状态"]

pytestmark = pytest.mark.usefixtures("shop")


@pytest.mark.parametrize(
    ("heading", "cell", "proposed"),
    [
        ("是否取消", "是", "after_sales_status"),
        ("售後進度", "处理中", "after_sales_status"),
        ("其他", "客户申请退款", "after_sales_status"),
        ("Memo 2", "Cancelled", "after_sales_status"),
        ("退回金额", "5.00", "customer_refunded"),
        ("作废日期", "2024-01-02", "canceled_at"),
        ("是否寄出", "是", "shipping_status"),
        ("进展", "已发货", "shipping_status"),
        ("出库日期", "2024-01-02", "shipped_at"),
        ("面单", "SF1234567890123", "ignore"),
        ("改寄", "浙江省杭州市示例路1号", "ship_to"),
        ("实际支付", "59.00", "sale_amount"),
        ("哪家", "1688", "marketplace"),
        ("平台", "抖音", "ignore"),
    ],
)
def test_a_column_that_matters_is_asked_about_in_any_row(heading, cell, proposed):
    others = [row(reference=f"A{number}") for number in range(60)]
    plan = plan_of([[*HEADER, heading], *others, [*ROWS[1], cell]])
    assert [proposal.facts for proposal in plan.proposals] == [
        {"column": f"I ({heading})", "meaning": proposed}
    ]


def test_a_column_that_says_nothing_is_not_asked_about():
    assert read([[*HEADER, "是否取消", "退回金额", "面单"], [*ROWS[0], "否", "0.00", ""]])


def test_one_click_accepts_what_is_proposed_and_it_is_remembered(clerk):
    def file(title):
        names = ["商品", "规格", "要几件", "单价", "利润"]
        return text([names, [title, "黑色,M", 2, "9.95", "31.4"]])

    first = Preview.of(clerk, file("裙"))
    assert "These columns are new" in first.says("#reading[open]")
    assert "No column gives: Goods" in first.says("#lacking")
    assert "31.4" in first.says("#reading details[open]")
    assert (first.says("#questions"), "黑色 M 2 19.90" in first.rows()[2]) == ("", True)
    bare = {name: first.fields()[name] for name in ("key", "seen")}
    assert clerk.post(f"{first.url}/confirm", bare).status_code == 422
    first.confirm()

    second = Preview.of(clerk, file("鞋"))
    assert not second.page.select("#reading[open]")
    second.confirm()
    assert [draft.total_price_cap for draft in stored()] == [1990, 1990]


def test_the_command_takes_what_is_proposed_only_when_told_to(importer):
    content = text([["商品", "要几件"], ["裙", 2]])
    assert "Proposed: quantity." in importer.refuses(content)
    assert importer.accepts(content, "--accept")[0].quantity == 2
    assert importer.accepts(text([["商品", "要几件"], ["鞋", 3]]))[0].quantity == 3


def test_whose_an_amount_is_is_asked_once_where_nothing_tells(importer):
    def file(reference):
        return [
            [*SALES, "实付金额"],
            *([reference, title, "M", 1, "待发货", 50] for title in "裙鞋"),
        ]

    assert "each line's amount, or the whole order's?" in importer.refuses(text(file("A")))
    assert [s.amount for s in read(file("A"), columns={"实付金额": "order_amount"})] == [2500] * 2
    importer.accepts(text(file("A")), "--map", "实付金额=line_amount")
    assert [said.amount for said in read(file("B"))] == [5000] * 2


def test_a_file_that_has_shown_its_amounts_to_be_the_lines_is_not_asked_later(importer):
    def file(reference, *amounts):
        lines = ([reference, amount, at, 1, "待发货", amount] for at, amount in enumerate(amounts))
        return [[*SALES, "实付金额"], *lines]

    importer.accepts(text(file("A", 50, 20)))
    assert [said.amount for said in read(file("B", 50, 50))] == [5000] * 2


def test_shares_add_up_and_do_not_depend_on_the_order_of_the_rows():
    header = [*SALES, "订单金额", "退款金额", "平台佣金"]
    lines = [["A", title, "M", 1, "已发货", 100, 10, 1] for title in "裙鞋帽"]
    found = {
        frozenset((s.title, s.amount, s.refunded, s.fee) for s in read([header, *order]))
        for order in permutations(lines)
    }
    assert found == {
        frozenset({("帽", 3334, 334, 34), ("裙", 3333, 333, 33), ("鞋", 3333, 333, 33)})
    }


def test_rows_that_are_mended_get_the_amounts_of_the_whole_file():
    header = [*SALES, "实付金额", "单价"]
    rows = [["A", "裙", "M", 1, "待发货", 90, 60], ["A", "鞋", "M", "两", "待发货", 90, 20]]
    plan = plan_of([header, *rows, ["B", "帽", "M", 1, "待发货", 9, 9]])
    book = load_workbook(io.BytesIO(downloads.invalid_rows(plan, ("Row", "Problem"), str)))
    book.active["D3"] = 2
    book.save(mended := io.BytesIO())
    assert [(s.title, s.amount) for s in read(mended.getvalue())] == [("裙", 5400), ("鞋", 3600)]


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("销售金额", "¥1,299.50", (129950, "")),
        ("销售金额", "€12.50", (1250, "EUR")),
        ("销售金额", "IDR 50.000", (5000000, "IDR")),
        ("销售金额", "$3", (300, "XXX")),
        ("销售金额(USD)", "3", (300, "USD")),
    ],
)
def test_an_amount_keeps_its_currency(heading, cell, expected):
    [said] = read([[*SALES, heading], ["A", "裙", "M", 1, "待发货", cell]])
    assert (said.amount, said.currency) == expected


def test_the_store_is_that_of_its_column_unless_one_is_given():
    rows = [[*SALES, "店铺名称"], ["A", "裙", "M", 1, "待发货", "一店"]]
    assert sales.sale_rows(plan_of(rows))[0].store == "一店"
    assert sales.sale_rows(plan_of(rows, store="二店"))[0].store == "二店"


def test_a_bare_id_is_of_the_marketplace_that_its_row_or_its_heading_names():
    def marketplaces(*rows):
        return [said.marketplace for said in read(rows)]

    assert marketplaces(["平台", "商品ID"], ["1688", 6001], ["淘宝", 6002]) == ["1688", "taobao"]
    both = marketplaces(["1688链接", "拼多多链接"], [6001, ""], ["", 6002])
    assert both == ["1688", "pinduoduo"]
    assert marketplaces(["商品"], ["裙"]) == [""]


@pytest.mark.parametrize("link", ["a.m.taobao.com/i{}.htm?x=1", "world.taobao.com/item/{}.htm"])
def test_a_taobao_link_may_have_its_id_in_its_path(link):
    [said] = read([["商品链接"], [f"https://{link.format(700000000001)}"]])
    assert (said.marketplace, said.goods_id) == ("taobao", "700000000001")


def test_a_ditto_is_the_value_above():
    header = ["商品", "颜色", "收货信息"]
    said = read([header, ["裙", "黑", "示例路"], ["鞋", "同上", "〃"], ["〃", "白", "同上"]])
    assert [(s.title, s.color, s.ship_to) for s in said] == [
        *(("裙", "黑", "示例路"), ("鞋", "黑", "示例路"), ("鞋", "白", "示例路")),
    ]
    plan = plan_of([header, ["裙", "同上", ""], ["鞋", "同上", ""]])
    assert [each.problems[0].code for each in plan.invalid] == ["nothing_above"] * 2


def test_the_region_comes_before_the_street_and_only_once():
    header = ["商品", "地址", "省", "市", "收货人"]
    rows = [["裙", street, "浙江省", "杭州市", "甲"] for street in ("示例路", "浙江省杭州市示例路")]
    assert [s.ship_to for s in read([header, *rows])] == [
        "甲 浙江省 杭州市 示例路",
        "甲 浙江省杭州市示例路",
    ]


def test_a_cap_for_one_unit_survives_a_missing_quantity():
    [said] = read([["商品", "数量", "单价上限"], ["裙", "", "9.95"]])
    assert (said.unit_price_cap, said.total_price_cap) == (995, None)


def test_a_variant_that_can_be_split_in_two_ways_is_asked_about_once(importer, clerk):
    def file(title):
        variants = ("iPhone 15 透明", "Navy Blue 38", "白 38")
        return [["商品", "采购规格"], *([title, each] for each in variants)]

    assert importer.refuses(text(file("壳"))).count("Which part of") == 1
    preview = Preview.of(clerk, text(file("壳")))
    assert "透明|iPhone 15" in [each["value"] for each in preview.page.select("#split-1 option")]
    preview.choose({"split:iPhone 15 透明": "透明|iPhone 15"})
    preview.confirm()
    assert [(said.color, said.size) for said in read(file("膜"))] == [
        *(("透明", "iPhone 15"), ("Navy Blue", "38"), ("白", "38")),
    ]
    assert importer.accepts(text(file("套")), "--split", "iPhone 15 透明=无|15")[0].size == "15"


def test_a_numbered_row_is_a_row_and_what_stands_between_them_is_not():
    rows = [[1, "计步器合计", 2, 9], ["", "【配件】"], ["", "线材类"], [2, "优惠", 1, 5]]
    feet = [["", "应付金额", "", 14], ["", "以上共3件，请尽快发货"], ["供应商：示例工厂"]]
    plan = plan_of([["序号", "商品", "数量", "最高总额"], *rows, *feet])
    assert ([each.number for each in plan.valid], plan.passed_over) == ([2, 5], [3, 4, 6, 7, 8])


def test_a_row_that_was_passed_over_can_be_brought_back(importer, clerk):
    def file(title):
        return text([["商品", "数量"], ["裙", 1], [title, len(title)]])

    assert "Row 3: 万能小计" in importer(file("万能小计"), "--dry-run", "--bring-back", "3").stdout
    preview = Preview.of(clerk, file("温湿度组合计"))
    assert preview.rows()[3].startswith("3 Passed over Bring back")
    preview = Preview(clerk, preview.confirm(bring_back="3"))
    assert preview.rows()[3].startswith("3 New")
    preview.confirm()
    assert stored()[-1].title == "温湿度组合计"


def test_pasted_cells_can_be_edited_again(clerk):
    cells = '商品\t数量\t备注\n\n裙\t两\t"急\n快"\n鞋\t1\t同上'
    first = Preview(clerk, clerk.post("/imports", {"cells": cells}, follow=True))
    again = first.page.select_one("details[open] textarea").text.lstrip("\n")
    assert again == cells
    form = {"cells": again.replace("两", "2"), "replaces": first.url.rpartition("/")[2]}
    Preview(clerk, clerk.post("/imports", form, follow=True)).confirm()
    assert [(d.quantity, d.note) for d in stored()] == [(2, "急\n快"), (1, "急\n快")]
    assert clerk.get(first.url).status_code == 404
