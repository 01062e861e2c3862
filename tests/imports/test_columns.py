"""No column that matters is ignored in silence, and answers are remembered."""

import pytest

from models import database
from models.access.writing import digest
from models.imports import headings
from models.products import variants
from models.tasks.fields import Draft
from tests.imports.samples import HEADER, LINK, ROWS, row, text, xlsx

LOOKALIKES = [
    ("备用号码", "13800000000", "a phone number"),
    ("Contact tel.", "+1 555 010 0000", "a phone number"),
    ("虚拟号", "18400000000-1234", "a phone number"),
    ("买家姓名", "测试甲", "a name"),
    ("给谁", "张示例", "a name"),
    ("门牌", "3-201", "a place"),
    ("寄往", "浙江省杭州市示例路1号", "a place"),
    ("口味", "原味", "a variant"),
    ("要哪个", "黑色,XL", "a variant"),
    ("处理状态", "搞定", "a status"),
    ("Status", "PAID", "a status"),
    ("下单件数", "2", "a quantity"),
    ("要多少", "2双", "a quantity"),
    ("原始单号", "A10001", "an order number"),
    ("来自", "260804-123456789012345", "an order number"),
    ("哪里买", LINK, "links to goods"),
    ("", "13800000000", "a phone number"),
]


def test_a_column_that_looks_like_something_lacking_is_a_question(importer):
    for heading, cell, topic in LOOKALIKES:
        said = importer.refuses(text([["商品", heading, "备注"], ["裙", cell, "急"]]))
        assert f"looks like {topic}" in said, (heading, said)


def test_other_extra_columns_are_no_question(importer):
    extras = {
        **{
            "序号": 1,
            "日期": "2026-08-04",
            "店铺": "示例服饰",
            "利润": 9.5,
        },
        **{
            "下单件数": 2,
            "原始单号": "A10001",
            "口味": "原味",
            "经办人": "张示例",
            "收货电话2": "",
        },
    }
    assert len(importer.accepts(text([[*HEADER, *extras], [*ROWS[0], *extras.values()]]))) == 1


def test_an_answer_is_remembered_and_a_guess_is_not(importer):
    def file(title, phone, other):
        return text([["商品", "备用号码", "其他"], [title, phone, other]])

    importer.accepts(file("裙", "13800000000", ""), "--map", "备用号码=ship_to")
    assert importer.accepts(file("鞋", "13800000001", ""))[0].ship_to == "13800000001"
    assert "C (其他) speaks of canceling" in importer.refuses(file("帽", "13800000002", "已退款"))


def test_a_record_that_ignored_every_unknown_column_does_not_silence_them(importer):
    names = ["商品", "收货电话", "单价", "颜色"]
    was = dict(zip(names, ["title", "ignore", "unit_price_cap", "ignore"], strict=True))
    order = sorted(names, key=headings.plain)
    database.execute(
        "INSERT INTO import_layout (project_id, headings, meanings) VALUES (1, ?, ?)",
        digest(order),
        str([was[name] for name in order]).replace("'", '"'),
    )
    made = importer.accepts(
        text([names, ["裙", "13800000000", 5, "店铺色"]]), "--set", "quantity=2"
    )
    assert made == [Draft("裙", quantity=2, total_price_cap=1000, ship_to="13800000000")]


def test_a_hidden_column_is_read_only_if_the_user_says_so(importer):
    def hide(sheet):
        sheet.column_dimensions["F"].hidden = sheet.column_dimensions["I"].hidden = True

    content = xlsx([[*HEADER, "利润"], [*ROWS[0], 9]], hide)
    said = importer.refuses(content)
    assert ("F (最高总额) is hidden" in said, "(利润) is hidden" in said) == (True, False)
    assert importer.accepts(content, "--map", "@F=ignore")[0].total_price_cap is None


def test_a_heading_is_checked_against_its_cells(importer):
    assert importer.accepts(text([["Name", "Product"], ["#1001", "裙"]]))[0].reference == "#1001"
    assert "B (地址) looks like links" in importer.refuses(text([["商品", "地址"], ["裙", LINK]]))


def test_an_address_is_joined_as_name_phone_and_then_its_parts_in_order(importer):
    names = ["所在省", "商品", "所在市", "找谁", "所在区", "号码", "详细地址"]
    cells = ["浙江省", "裙", "杭州市", "张示例", "西湖区", "18400000000-1234", "示例路1号"]
    [draft] = importer.accepts(
        text([names, cells]), "--map", "找谁=ship_to", "--map", "号码=ship_to"
    )
    assert draft.ship_to == "张示例 18400000000-1234 浙江省 杭州市 西湖区 示例路1号"


def test_a_customers_message_joins_the_note(importer):
    content = text([[*HEADER, "买家留言"], [*row(note="急"), "放门口"]])
    assert importer.accepts(content)[0].note == "急\n放门口"


def test_a_link_counts_when_its_text_is_no_goods(importer):
    def link(sheet):
        sheet["B2"].hyperlink = sheet["B3"].hyperlink = LINK

    made = importer.accepts(xlsx([HEADER, row(goods="点击打开"), ROWS[1]], link))
    assert [draft.goods_id for draft in made] == ["724851306417", "613572948801"]


def test_a_quantity_may_carry_any_measure_word_but_no_multiplier(importer):
    words = ["2双", "2套", "2 只", "2包", "2瓶", "2 pairs", "2pc", "x2"]
    made = importer.accepts(text([["商品", "数量"], *([word, word] for word in words)]))
    assert [draft.quantity for draft in made] == [2] * len(words)
    refused = ["2打", "2万", "2千个", "2 dozen", "2k", "2件半", "2件起", "2多"]
    said = importer.refuses(text([["商品", "数量"], *(["裙", word] for word in refused)]))
    assert f"Rows with errors: {len(refused)}." in said


@pytest.mark.parametrize(
    ("cell", "color", "size"),
    [
        *((cell, "黑色", "M") for cell in ("黑色，M", "黑色 M", "黑色/M", "黑色-M", "M,黑色")),
        ("颜色分类:黑色;尺码:M", "黑色", "M"),
        ("尺码：M 颜色：黑色", "黑色", "M"),
        ("Navy Blue / XL", "Navy Blue", "XL"),
        ("Navy Blue", "Navy Blue", ""),
        ("黑/白 M", "黑/白", "M"),
        ("38;白色", "白色", "38"),
        ("101,加厚", "101", "加厚"),
        ("黑色,M,加绒", "黑色 加绒", "M"),
        ("黑色,XL 建议120-140斤", "黑色", "XL 建议120-140斤"),
        ("长度：2m;颜色分类：粉色", "粉色", "长度:2m"),
        ("颜色:黑色;尺码:XL;材料:加绒", "黑色 材料:加绒", "XL"),
        ("口味:原味;净含量:500g", "口味:原味", "净含量:500g"),
        ("颜色分类：黑色 44码", "黑色 44码", ""),
        ("均码", "", "均码"),
    ],
)
def test_a_variant_is_split_without_losing_a_word(cell, color, size):
    assert variants.split(cell) == (color, size)


def test_an_option_is_none_only_if_the_platform_says_so(importer):
    content = text([["商品", "规格"], ["裙", "颜色分类：黑色"], ["鞋", "默认"], ["帽", "白色"]])
    made = importer.accepts(content, "--map", "规格=color_size")
    assert [draft[3:5] for draft in made] == [("黑色", "无"), ("默认", "无"), ("白色", "")]


@pytest.mark.parametrize(
    ("word", "codec"), [("crème", "cp1252"), ("黑色", "big5"), ("黑色", "gbk")]
)
def test_ascii_headings_over_other_text_are_a_question(importer, word, codec):
    content = text([["title", "color"], ["scarf", word]], codec)
    assert "Use --encoding" in importer.refuses(content)
    assert importer.accepts(content, "--encoding", codec)[0].color == word


def test_known_chinese_headings_settle_the_encoding(importer):
    content = text([["商品名稱", "顏色", "數量"], ["圍巾", "黑色", 1]], "big5")
    assert importer.accepts(content)[0].color == "黑色"


def test_a_link_under_the_title_names_the_goods_of_a_list_but_never_of_sales(importer):
    def file(reference):
        rows = [["商品", "订单号"], ["裙", reference]]
        return xlsx(rows, lambda sheet: setattr(sheet["A2"], "hyperlink", LINK))

    assert importer.accepts(file("A1"))[0][:2] == ("裙", "724851306417")
    assert importer.accepts(file("A2"), "--kind", "sales")[0][:2] == ("裙", "")


def test_a_billing_address_is_asked_about_if_there_is_no_other(importer):
    content = text([["Item Name", "Address 1&2 (Billing)"], ["Dress", "1 Example Road"]])
    assert "looks like a place" in importer.refuses(content)


def test_a_yes_is_remembered_only_under_its_own_heading(importer):
    def file(heading):
        return text([[*HEADER, heading], [*row(), "是"]])

    assert importer.accepts(file("是否取消"), "--accept", "--status", "是=cancel") == []
    assert "“是否换货: 是”" in importer.refuses(file("是否换货"), "--accept")
    assert importer.accepts(file("是否取消")) == []


def test_a_column_with_some_marketplaces_among_other_names_must_be_answered(importer):
    file = text([[*HEADER, "来源"], [*row(), "天猫"], [*row(reference="B"), "批发市场"]])
    assert "names a platform" in importer.refuses(file, "--accept")


@pytest.mark.parametrize("mark", ["同 上", "（同上）", "同上一行", "〃〃", "-do-", "Same as above"])
def test_ditto_is_written_in_many_ways(importer, mark):
    drafts = importer.accepts(text([HEADER, row(), row(reference="B", color=mark)]))
    assert [draft.color for draft in drafts] == ["黑色", "黑色"]


def test_closing_lines_are_passed_over(importer):
    lines = ["合计人民币（大写）：拾元整", "收货人：张三", "请于明天发货，谢谢", "已付定金", "```"]
    assert len(importer.accepts(text([HEADER, row(), *([line] for line in lines)]))) == 1
