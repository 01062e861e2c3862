"""Files as people save them give the same drafts as a clean one, or a refusal that says why."""

import csv
from datetime import date

import pytest

from models.access.actors import command_line
from models.errors import Refusal
from models.imports import planning, preview
from models.imports.choices import Choices
from models.sheets import files, limits
from models.tasks.fields import Draft
from tests.imports.samples import DRAFTS, HEADER, ROWS, rewritten, row, text, xlsx

ENGLISH = ["Name", "URL", "Colour", "SIZE", "Qty", "Total price cap", "reference", " note "]
DECORATED = [
    "*标题",
    "商品ＩＤ",
    "颜色分类：",
    "鞋码",
    "商品数量(件)",
    "总价上限（元）",
    "訂單編號",
    "备注",
]


def plan(content, **choices):
    return planning.plan(1, files.read(content), Choices(**choices))


def drafts(content, **choices):
    made = plan(content, **choices)
    assert (made.questions, made.invalid) == ([], [])
    return [Draft(*(getattr(each.value, name) for name in Draft._fields)) for each in made.rows]


def problems(content):
    return [(r.number, p.field, p.code) for r in plan(content).invalid for p in r.problems]


def refusal(content):
    with pytest.raises(Refusal) as caught:
        preview.decide(command_line(), plan(content))
    return caught.value.code


def formatted(place, number_format):
    return lambda sheet: setattr(sheet[place], "number_format", number_format)


def test_the_encoding_delimiter_and_line_ending_make_no_difference(shop):
    for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le"):
        for delimiter in ",;\t":
            for ending in ("\r\n", "\n"):
                content = text(encoding=encoding, delimiter=delimiter, lineterminator=ending)
                assert drafts(content) == DRAFTS, (encoding, delimiter, ending)
    assert drafts(text(quoting=csv.QUOTE_ALL, lineterminator="\r")) == DRAFTS
    assert drafts(b"sep=|\r\n" + text(delimiter="|")) == DRAFTS


@pytest.mark.parametrize("save", [text, xlsx])
def test_ordinary_untidiness_makes_no_difference(shop, save):
    untidy = {
        "clean": [HEADER, *ROWS],
        "English": [ENGLISH, *ROWS],
        "decorated headings": [DECORATED, *ROWS],
        "another order": [each[::-1] for each in (HEADER, *ROWS)],
        "extra columns": [["序号", *HEADER, "单价"], *([n, *r, 9] for n, r in enumerate(ROWS))],
        "margin": [[], *(["", *each] for each in (HEADER, *ROWS))],
        "title": [["8月4日采购单; 上午"], ["备注", "店铺一"], [], HEADER, *ROWS],
        "two rows of headings": [ENGLISH, HEADER, *ROWS],
        "empty rows": [HEADER, [], ROWS[0], [" ", ""], *ROWS[1:], [""] * 8],
        "totals": [HEADER, *ROWS, ["合计：", "", "", "", 13, 1319.5]],
        "totals further in": [HEADER, *ROWS, ["", "", "", "Total", 13, 1319.5]],
        "totals without a word": [HEADER, *ROWS, ["", "", "", "", 13, 1319.5]],
        "subtotals": [HEADER, ROWS[0], ["小计", "", "", "", 2], *ROWS[1:]],
        "a note at the foot": [HEADER, *ROWS, [], ["制表人：店员"], ["Exported on 2026-08-04"]],
        "repeated header": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
    }
    for name, rows in untidy.items():
        assert drafts(save(rows)) == DRAFTS, name


def test_a_product_named_like_a_total_is_bought(shop):
    assert drafts(text([HEADER, row(title="Total")]))[0].title == "Total"


def test_rows_are_numbered_as_the_spreadsheet_shows_them(shop):
    rows = [["采购单"], [], HEADER, ROWS[2], [], row(quantity="两")]
    for content in (text(rows), xlsx(rows), b"sep=,\n" + text(rows)):
        assert problems(content) == [(6, "quantity", "not_a_quantity")]


def test_name_phone_and_address_are_joined_whatever_their_order(shop):
    rows = [["收货地址", "商品", "电话", "收货人"], ["某市某路1号", "裙", 13800000000, "收件人甲"]]
    assert drafts(xlsx(rows))[0].ship_to == "收件人甲 13800000000 某市某路1号"


def test_a_row_without_headings_is_never_taken_for_them(shop):
    made = plan(text(ROWS, delimiter="\t"))
    assert (made.layout.header, made.proposals[0].code) == (0, "looks_like_goods")
    said = {"@A": "title", "@B": "goods", "@C": "color", "@D": "size", "@G": "reference"}
    assert len(drafts(text(ROWS, delimiter="\t"), columns=said)) == 3


def test_ids_that_a_spreadsheet_has_ruined_are_never_expanded(shop):
    ruined = text([HEADER, row(goods="9.72485E+11"), row(reference="2.60804E+18")])
    assert problems(ruined) == [
        (2, "goods", "rounded_by_spreadsheet"),
        (3, "reference", "rounded_by_spreadsheet"),
    ]
    assert problems(xlsx(G3=2608041234567890123)) == [(3, "reference", "rounded_by_spreadsheet")]


def test_references_that_all_end_in_zeros_after_15_digits_were_rounded(shop):
    def with_references(*references):
        return text([HEADER, *(row(reference=each) for each in references)])

    rounded = with_references("2608041234567890000", "2608041234567910000")
    assert [code for *_, code in problems(rounded)] == ["rounded_by_spreadsheet"] * 2
    assert problems(with_references("2608041234567890000", "2608041234567910001")) == []


def test_numbers_protected_from_a_spreadsheet_are_unwrapped(shop):
    for protected in ("'00123", '="00123"', "00123\t"):
        assert drafts(text([HEADER, row(reference=protected)]))[0].reference == "00123"
    assert drafts(text([HEADER, row(title="'90s dress")]))[0].title == "'90s dress"


def test_ids_that_a_script_wrote_as_floats_are_whole_again(shop):
    [draft] = drafts(text([HEADER, row(goods="724851306417.0", reference="1001.0", size="2.0")]))
    assert (draft.goods_id, draft.reference, draft.size) == ("724851306417", "1001", "2.0")


def test_a_comma_that_is_not_quoted_does_not_shift_the_cap(shop):
    content = "商品,数量,最高总额,备注\n裙,1,1,299.00,\n鞋,1,20,\n".encode()
    assert problems(content) == [(2, None, "surplus_cells")]
    assert len(drafts("商品,数量\n裙,1,\n鞋,2,\n".encode())) == 2


def test_an_open_quote_does_not_swallow_the_rows_below(shop):
    assert refusal('商品,备注\n裙,"急\n鞋,\n'.encode()) == "broken_quotes"


def test_numbers_are_read_as_the_sheet_shows_them(shop):
    assert drafts(xlsx(F2=0.1 + 0.2))[0].total_price_cap == 30
    assert drafts(xlsx(G4=123, change=formatted("G4", "00000"))) == DRAFTS
    assert drafts(xlsx(change=formatted("F2", '[$¥-804]#,##0.00"元";[Red]-0.00'))) == DRAFTS
    assert drafts(rewritten(xlsx(), "613572948801", "6.13572948801E11")) == DRAFTS
    assert problems(xlsx(F2=19.905)) == [(2, "total_price_cap", "too_many_decimals")]
    assert problems(xlsx(change=formatted("E2", "0%"))) == [(2, "quantity", "not_a_quantity")]


def test_a_size_that_became_a_date_is_an_error_and_a_dated_note_is_not(shop):
    assert problems(xlsx(D2=date(2026, 3, 4))) == [(2, "size", "date_cell")]
    chinese = rewritten(
        xlsx(D2=46085, change=formatted("D2", "0.00")), 'Id="2"', 'Id="58"', "xl/styles.xml"
    )
    assert problems(chinese) == [(2, "size", "date_cell")]
    assert drafts(xlsx(H2=date(2026, 3, 4)))[0].note == "2026-03-04"


def test_error_cells_are_errors_in_the_columns_that_are_read(shop):
    for save in (text, xlsx):
        assert problems(save([HEADER, row(color="#N/A")])) == [(2, "color", "error_cell")]
    assert drafts(xlsx(I1="利润", I2="#DIV/0!")) == DRAFTS


def test_a_formula_counts_only_with_its_saved_result(shop):
    unsaved = xlsx(F2="=E2*9.95")
    assert problems(unsaved) == [(2, "total_price_cap", "formula_not_calculated")]
    assert drafts(rewritten(unsaved, "<v ?/>|<v></v>", "<v>19.9</v>")) == DRAFTS
    placeholder = rewritten(xlsx(C2="=Z1"), "<v ?/>|<v></v>", "<v>0</v>")
    assert problems(placeholder) == [(2, "color", "formula_not_calculated")]


def test_a_merged_order_number_belongs_to_each_of_its_rows(shop):
    merged = xlsx(change=lambda sheet: sheet.merge_cells("G2:G3"))
    assert [draft.reference for draft in drafts(merged)] == [ROWS[0][6], ROWS[0][6], "00123"]


@pytest.mark.parametrize(("cells", "field"), [("E2:E3", "quantity"), ("F2:F3", "total_price_cap")])
def test_a_merged_quantity_or_cap_is_not_shared_out(shop, cells, field):
    merged = xlsx(change=lambda sheet: sheet.merge_cells(cells))
    assert problems(merged) == [(2, field, "merged_amount"), (3, field, "merged_amount")]


def test_one_purchase_merged_over_two_rows_is_one_purchase(shop):
    def merge(sheet):
        for column in "ABCDEFGH":
            sheet.merge_cells(f"{column}2:{column}3")

    assert drafts(xlsx([HEADER, ROWS[0]], merge)) == DRAFTS[:1]


def test_the_list_is_found_among_other_and_hidden_sheets(shop):
    def add_sheets(sheet):
        sheet.parent.create_sheet("说明", 0).append(["每天中午前填好"])
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    assert drafts(xlsx(change=add_sheets)) == DRAFTS


def test_a_far_away_cell_is_passed_over_or_named(shop):
    assert drafts(xlsx(Z1048576="x")) == DRAFTS
    assert refusal(xlsx(XFD1048576="x")) == "too_many_columns"
    whole_sheet = '</sheetData><mergeCells><mergeCell ref="J9:XFD1048576"/></mergeCells>'
    assert drafts(rewritten(xlsx(), "</sheetData>", whole_sheet)) == DRAFTS


def test_one_long_text_in_many_cells_is_refused(shop):
    def merge(sheet):
        sheet.merge_cells("H2:H1001")

    assert refusal(xlsx([HEADER, *[row(note="x" * 32_000)] * 2, *[["裙"]] * 998], merge)) == (
        "too_much_content"
    )


def test_each_limit_has_its_refusal(shop):
    assert len(plan(b"title\n" + b"x\n" * limits.ROWS).rows) == limits.ROWS
    assert refusal(b"title\n" + b"x\n" * (limits.ROWS + 1)) == "too_many_rows"
    assert refusal(b"x" * (limits.FILE_BYTES + 1)) == "file_too_large"
    assert refusal(b"title\n" + (b"x" * 120 + b"\n") * 14_000) == "too_much_to_index"
    assert refusal(b"title,note\n" + (b"x," + b"y" * 1000 + b"\n") * 6001) == "too_much_content"
    assert refusal(b"title\n" + b"," * 300_000) == "too_much_content"
