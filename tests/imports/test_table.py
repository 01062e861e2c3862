"""Finding the table among titles, other sheets, totals and signatures."""

import pytest

from tests.imports.samples import DRAFTS, HEADER, ROWS, Preview, row, stored, text, xlsx

OWN_WORDS = ["东西", "去哪买", "色", "码", "几个", "不超过", "编号", "其他"]
MEANINGS = ["title", "goods", "color", "size", "quantity", "total_price_cap", "reference", "note"]
MAPPED = [f"--map={word}={meaning}" for word, meaning in zip(OWN_WORDS, MEANINGS, strict=True)]
LINES_ABOVE = [
    ["采购单号", "202608040001", "制单人", "小王", "日期", "2026-08-04"],
    ["店铺", "示例服饰", "联系电话", "13800000000"],
    ["订单号", "20260804", "收货人", "张示例", "电话", "13800000000", "地址", "示例路"],
    ["店铺", "示例服饰", "备注", "加急"],
    ["备注"],
]


@pytest.mark.parametrize("header", [HEADER, OWN_WORDS])
def test_the_header_is_the_row_that_explains_those_under_it(importer, header):
    for line in LINES_ABOVE:
        said = importer(text([["八月采购清单"], line, header, *ROWS]), "--dry-run").stderr
        assert "headings in row 3" in said, line


def test_the_upper_of_two_tiers_of_headings_fills_the_gaps_of_the_lower(importer):
    rows = [["商品", "数量", "收货信息", "", ""], ["", "", "姓名", "电话", "地址"]]
    [draft] = importer.accepts(text([*rows, ["裙", 2, "张示例", "13800000000", "示例路"]]))
    assert (draft.quantity, draft.ship_to) == (2, "张示例 13800000000 示例路")


def test_rows_above_the_header_are_not_dropped_in_silence(importer):
    content = text([ROWS[0], HEADER, *ROWS[1:]])
    assert "but row 1 looks like one to import" in importer.refuses(content)
    assert importer.accepts(content, "--header-row", "2") == DRAFTS[1:]


def test_a_table_with_no_known_heading_is_preferred_to_a_cover_sheet(importer):
    def cover(sheet):
        front = sheet.parent.create_sheet("说明", 0)
        for line in (["填表说明"], ["每行一件商品"], ["黄色列必填"]):
            front.append(line)

    content = xlsx([["清单"], OWN_WORDS, *ROWS], cover)
    assert "Sheet Sheet, read as purchases, headings in row 2" in importer.refuses(content)
    assert importer.accepts(content, *MAPPED) == DRAFTS


def test_the_sheet_and_the_header_can_be_chosen_when_nothing_was_found(clerk):
    def other(sheet):
        sheet.parent.create_sheet("说明").append(["每行一件商品"])

    notes = [[f"第{number}条说明"] for number in range(60)]
    preview = Preview.of(clerk, xlsx([*notes, HEADER, *ROWS], other))
    preview.choose({"sheet": "说明"})
    assert preview.says("#questions")
    preview.choose({"sheet": "Sheet"})
    preview.choose({"header_row": "61"})
    preview.choose({})
    preview.confirm()
    assert stored() == DRAFTS


@pytest.mark.parametrize(
    "footer",
    [
        ["合计金额", "", "", "", 13, 1319.5],
        ["", "", "", "总数量：", 13],
        ["", "", "", "", "合计", 1319.5],
        ["总计", "3种", "", "", 13, 1319.5],
        ["", "", "", "", 13, 1319.5, "", "本页合计"],
        ["合计（大写）：壹仟叁佰壹拾玖元伍角"],
        ["共3条"],
        ["女装小计", "", "", "", 13, 1319.5],
        ["运费", "", "", "", "", 10],
        ["以下空白"],
        ["", 1338424255218, "", 38, 13, 1319.5, "Total"],
        ["Grand Total", "", "", "", 13, 1319.5],
        ["Total amount:", "", "", "", "", 1319.5],
        ["制表人：张示例", "", "审核人：李示例"],
        ["制表人", "张示例", "审核人", "李示例", "日期", "2026-08-04"],
        ["", "", "采购员签字：", "", "", "经理签字："],
        ["Prepared by: A. Clerk", "", "Approved by: An Owner"],
        ["", "Signature", "________", "Date:"],
    ],
    ids=lambda footer: next(filter(None, map(str, footer))),
)
def test_totals_and_signatures_are_passed_over_and_listed(importer, footer):
    result = importer(text([HEADER, *ROWS, footer]))
    assert "passed over: rows 5" in result.stderr
    assert stored() == DRAFTS


def test_a_row_that_only_resembles_a_footer_is_read(importer):
    rows = [
        ["", "合计器", "", 1],
        ["", "Total", "黑色", 1],
        ["注：加急", "签字笔", "", 1],
        ["合计两件一起发", "裙", "", ""],
        ["", "Signature scarf", "", ""],
        ["", "审核章", "", ""],
    ]
    assert len(importer.accepts(text([["备注", "商品", "颜色", "数量"], *rows]))) == len(rows)


def test_a_note_cannot_make_a_footer_of_a_row_that_has_only_ids(importer):
    assert importer.accepts(text([["商品ID", "数量", "备注"], [724851306417, 1, "两单合计"]]))


def test_a_second_table_with_other_columns_is_never_read_by_the_first_ones(importer):
    swapped = [*HEADER[:4], "最高总额", "数量", *HEADER[6:]]
    content = text([HEADER, ROWS[0], swapped, row(quantity=30, cap=1, reference="B")])
    assert "Row 4: Row 3 starts another table" in importer.refuses(content)
    assert importer.accepts(content, "--skip-invalid") == DRAFTS[:1]
    assert importer.accepts(content, "--header-row", "3")[0].total_price_cap == 3000
