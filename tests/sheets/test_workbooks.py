"""A workbook gives the text that a spreadsheet shows, and marks the cells that may mislead."""

import io
import struct
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
import xlwt

from models.sheets import files
from tests.imports.samples import rewritten
from tests.sheets.saving import Table, rows_of, saved, sheet_of, web_page, xls, xlsx

LINK = "https://mobile.yangkeduo.com/goods.html?goods_id="


def with_formulas(*rows):
    """Each formula is a pair of its text and its saved result."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for place, value in Table(rows).cells():
            if isinstance(value, tuple):
                sheet.write_formula(place[0] - 1, place[1], value[0], None, value[1])
            else:
                sheet.write(place[0] - 1, place[1], value)
    return content.getvalue()


@pytest.mark.parametrize("save", [xlsx, xls, web_page])
def test_every_format_gives_the_same_sheet(save):
    rows = [
        ["订单号", "商品", "数量"],
        ["00123", '两行\n"字" <&>', 2],
        [None, "帆布鞋", 19.9],
        [None] * 3,
        [],
        [724851306417, "'90s", 1],
    ]
    sheet = sheet_of(save(Table(rows, [(2, 0, 4)], hidden_rows={3, 5}, hidden_columns={2})))
    assert sheet.rows == {
        1: rows[0],
        2: ["00123", rows[1][1], "2"],
        3: ["00123", "帆布鞋", "19.9"],
        6: ["724851306417", "'90s", "1"],
    }
    assert (sheet.merged, sheet.hidden_rows, sheet.hidden_columns) == ({(2, 0), (3, 0)}, {3}, {2})


@pytest.mark.parametrize("save", [xlsx, xls])
def test_numbers_are_read_as_the_sheet_shows_them(save):
    cases = [
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (True, "General", "TRUE"),
        (999_999_999_999_999, "0", "999999999999999"),
        (2608041234567890123, "0", "rounded_by_spreadsheet"),
        (123, "00000", "00123"),
        (123, '"No"0000_ ;[Red]0', "0123"),
        (2, "0%", "200%"),
        (0.125, "0.0%", "12.5%"),
        (1299.5, '[$¥-804]#,##0.00"元";[Red]-0.00', "1299.5"),
        (46085, "yyyy-mm-dd", "date_cell"),
        (46085, 'm"月"d"日"', "date_cell"),
        (46085, '[DBNum1][$-804]m"月"d"日";@', "date_cell"),
        (0.5, "h:mm", "date_cell"),
        (1.5, "[h]:mm", "date_cell"),
    ]
    formats = {(number, 1): case[1] for number, case in enumerate(cases, 1)}
    content = save(Table([[None, case[0]] for case in cases], formats=formats))
    assert rows_of(content) == [["", case[2]] for case in cases]
    assert sheet_of(content).rows[11][1] == "2026-03-04"


def test_a_date_in_a_built_in_chinese_format_is_a_date():
    plain = xlsx(Table([[46085, date(2026, 3, 4)]], formats={(1, 0): "0.00"}))
    chinese = rewritten(plain, 'Id="2"', 'Id="58"', "xl/styles.xml")
    assert rows_of(chinese) == [["date_cell"] * 2]
    assert sheet_of(chinese).rows == {1: ["2026-03-04"] * 2}
    on_a_mac = rewritten(chinese, "<workbookPr ", '<workbookPr date1904="1" ', "xl/workbook.xml")
    assert sheet_of(on_a_mac).rows == {1: ["2030-03-05"] * 2}


def test_error_values_are_flawed():
    old = xlwt.Workbook()
    old.add_sheet("Sheet").row(0).set_cell_error(0, "#REF!")
    for content in (xlsx(Table([["#REF!"]])), saved(old), web_page(Table([["#REF!"]]))):
        assert rows_of(content) == [["error_cell"]]


def test_a_formula_counts_only_with_its_saved_result():
    unsaved = xlsx(Table([[2, "=A1*2"], [], ["=A1"]]))
    assert rows_of(unsaved) == [["2", "formula_not_calculated"], ["formula_not_calculated"]]
    zero = rewritten(unsaved, "<v ?/>|<v></v>", "<v>0</v>")
    assert rows_of(zero) == rows_of(unsaved)
    calculated = rewritten(zero, ' fullCalcOnLoad="1"', "", "xl/workbook.xml")
    assert rows_of(calculated) == [["2", "0"], ["0"]]
    assert rows_of(with_formulas([("=2*2", 4), ('="黑"&"色"', "黑色")])) == [["4", "黑色"]]


def test_the_zero_that_libreoffice_saves_in_an_xls_for_a_text_result_is_no_value():
    # The row is 黑色, 12, =A1, a VLOOKUP, a HYPERLINK made of B1, and an IF that gives "".
    content = Path(__file__).with_name("libreoffice.xls").read_bytes()
    assert rows_of(content) == [["黑色", "12", *["formula_not_calculated"] * 2, "打开", ""]]
    assert sheet_of(content).links == {(1, 4): "http://a.example/12"}


def test_a_picture_is_flawed_in_every_format():
    wps = '=DISPIMG("ID_01",1)'
    formulas = [(f"=_xlfn.{wps[1:]}", wps), ('=_xlfn.IMAGE("https://a.example/1.jpg")', "#VALUE!")]
    assert rows_of(with_formulas(formulas)) == [["picture_cell"] * 2]
    for content in (xls(Table([[wps]])), web_page(Table([[wps]])), f"{wps}\t\n".encode()):
        assert rows_of(content)[0][0] == "picture_cell"


def test_a_link_under_a_cells_text_is_kept_also_when_the_cell_is_merged():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(Table([["打开", "黑"], [None, "白"], ["目录"]]))))
    book.active["A1"].hyperlink = f"{LINK}1"
    book.active["A3"].hyperlink = openpyxl.worksheet.hyperlink.Hyperlink("A3", "Sheet!A1")
    book.active.merge_cells("A1:A2")
    page = f"<table><tr><td rowspan=2><a href='{LINK}1'>打开</a><td>黑<tr><td>白</table>"
    for content in (saved(book), page.encode()):
        sheet = sheet_of(content)
        assert sheet.links == {(1, 0): f"{LINK}1", (2, 0): f"{LINK}1"}
        assert sheet.rows[2] == ["打开", "白"]


def test_a_link_formula_is_followed_through_the_cells_that_it_joins():
    sheet = sheet_of(
        with_formulas(
            [(f'=HYPERLINK("{LINK}1","打开")', "打开")],
            [(f'=HYPERLINK("{LINK}"&$B2, "打开")', "打开"), 724851306417],
            [(f'=HYPERLINK("{LINK}3","打开")', 0)],
            [(f'=HYPERLINK("{LINK}"&B4,"打开")', "打开"), 2608041234567890123],
            [(f'=HYPERLINK("{LINK}"&B5,"打开")', "打开")],
            [(f'=HYPERLINK("{LINK}7"&MID(B2,2,11),"打开")', "打开")],
            [(f'=HYPERLINK("{LINK}"&Other!B2,"打开")', "打开")],
        )
    )
    assert sheet.links == {(1, 0): f"{LINK}1", (2, 0): f"{LINK}724851306417", (3, 0): f"{LINK}3"}
    assert {row[0] for row in sheet.rows.values()} == {"打开"}


def test_a_link_formula_that_was_filled_down_leads_to_each_rows_own_goods():
    first = 'HYPERLINK($C$1&B1,"打开")'
    content = with_formulas([(first, "打开"), 1, LINK], [("B2", "打开"), 2])
    content = rewritten(content, "<f>HYPER", '<f t="shared" ref="A1:A2" si="0">HYPER')
    content = rewritten(content, "<f>B2</f>", '<f t="shared" si="0"/>')
    assert sheet_of(content).links == {(1, 0): f"{LINK}1", (2, 0): f"{LINK}2"}


def test_a_cell_with_two_different_targets_has_none():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(Table([[f'=HYPERLINK("{LINK}1","打开")']]))))
    book.active["A1"].hyperlink = f"{LINK}2"
    assert sheet_of(saved(book)).links == {}


def test_every_visible_sheet_is_read_and_no_hidden_one():
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    new.remove(new.active)
    for name in ("说明", "旧单", "今天"):
        new.create_sheet(name).append([name])
        old.add_sheet(name).write(0, 0, name)
    new["旧单"].sheet_state, old.get_sheet(1).visibility = "hidden", 1
    for book in (new, old):
        sheets = files.read(saved(book)).sheets
        assert [(s.name, s.rows) for s in sheets] == [(n, {1: [n]}) for n in ("说明", "今天")]


def test_xml_from_other_programs_is_read_in_full():
    table = Table([["裙", 1], ["帆布鞋", 123]], formats={(2, 1): "0000"}, hidden_rows={2})
    plain = xlsx(table)
    runs = "<r><t>帆</t></r><r><rPr><b/></rPr><t>_x5E03_鞋</t></r><rPh><t>fan</t></rPh>"
    for content in (
        rewritten(plain, '<dimension ref="[^"]*"', '<dimension ref="A1"'),
        rewritten(plain, ' r="[A-Z]*[0-9]+"', ""),
        rewritten(rewritten(plain, r"<(/?)(\w)", r"<\1x:\2"), "xmlns=", "xmlns:x="),
        rewritten(plain, '<c r="A2".*?</c>', f'<c r="A2" t="inlineStr"><is>{runs}</is></c>'),
        rewritten(plain, 'hidden="1"', "ht='0'"),
    ):
        sheet = sheet_of(content)
        assert (sheet.rows, sheet.hidden_rows) == ({1: ["裙", "1"], 2: ["帆布鞋", "0123"]}, {2})


def test_a_web_pages_tables_are_read_as_a_spreadsheet_lays_them_out():
    page = """<!DOCTYPE html><style>td {color: red}</style><h1>订单</h1>
        <table><tr><td>
          <table><tr><th colspan=2 rowspan=9>采购单</th></tr></table>
          <table>
            <thead><tr><th>商品</th><th>规格</th><th>订单号</th></tr></thead>
            <tr><td>夏季&nbsp;<b>连衣
                裙</b><script>var a = "<td>"</script>
                <td><table><tr><td>黑色<td>M</table><td>="00123"
          </table>
        </td></tr></table>"""
    assert rows_of(page.encode()) == [
        ["采购单", ""],
        ["商品", "规格", "订单号"],
        ["夏季 连衣 裙", "黑色 M", "00123"],
    ]


def test_a_packed_book_is_the_same_without_being_parsed_again(monkeypatch):
    rows = [["#N/A", f'=HYPERLINK("{LINK}1")'], [None, "裙"]]
    book = files.read(xlsx(Table(rows, [(1, 0, 2)], hidden_rows={2}, hidden_columns={1})))
    monkeypatch.setattr(files, "read", None)
    again = files.unpack(files.pack(book))
    assert again == book
    assert again.sheets[0].rows[2][0].code == "error_cell"


@pytest.mark.parametrize("stated", [0, 1, 3, 2000])
def test_an_xls_that_miscounts_its_shared_strings_is_read(stated):
    content = xls(Table([["商品", "数量"], ["商品", 2]]))
    counts = struct.pack("<II", 3, 2)  # Of all its strings, and of the different ones.
    assert content.count(counts) == 1
    miscounted = content.replace(counts, struct.pack("<II", 3, stated))
    assert rows_of(miscounted) == rows_of(content)
