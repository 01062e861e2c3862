"""`buygate import`: what it stores, and what it asks instead of guessing."""

import os
import pty
import subprocess

import pytest
from openpyxl import load_workbook

from models.sheets import limits
from models.tasks import tasks
from models.tasks.fields import Draft
from tests.imports.samples import DRAFTS, HEADER, LINK, ROWS, row, stored, text, xlsx
from tests.support.shop import BUYGATE

PRICED = text([["商品", "数量", "限价"], ["裙", 3, "19.90"], ["鞋", "", "0.10"]])


def test_rows_become_drafts_in_the_users_name(shop, importer):
    result = importer(text())
    assert "Imported 3 drafts with caps of ¥1319.50 in all; 1 incomplete" in result.stdout
    assert stored() == DRAFTS
    assert tasks.status_counts(1)["DRAFT"] == 3
    assert shop.audit()[-1] == ("task.imported", "clerk", "cli")


def test_a_dry_run_shows_the_rows_and_changes_nothing(shop, importer):
    with shop.unchanged():
        result = importer(xlsx(), "--dry-run")
    assert "Row 3: 帆布鞋 | 613572948801 | 白色 | 38 | 1 | 1299.50 |" in result.stdout
    assert "Would import 3 drafts" in result.stdout
    assert "E (数量) → quantity" in result.stderr


def test_a_viewer_may_not_import_or_look(shop):
    shop.person("viewer")
    for options in ([], ["--dry-run"]):
        with shop.unchanged():
            assert shop.command("import", "-", "--as", "viewer", *options, input=text()).exit_code


def test_one_bad_row_blocks_the_rest_unless_it_is_left_out(importer, tmp_path):
    content = text([HEADER, row(cap="二十", quantity=0), *ROWS[1:]])
    said = importer.refuses(content)
    assert "Row 2: quantity: Enter more than zero." in said
    assert "Row 2: total_price_cap: Enter an amount in yuan, such as 19.90. Found: 二十" in said

    saved = tmp_path / "mend.xlsx"
    assert importer.accepts(content, "--skip-invalid", "--save-invalid", saved) == DRAFTS[1:]
    book = load_workbook(saved)
    book.active["E2"], book.active["F2"] = 2, 19.9
    book.save(saved)
    assert importer.accepts(saved.read_bytes()) == DRAFTS[:1]


def test_a_merged_quantity_cannot_slip_through_the_file_to_mend(importer, tmp_path):
    saved = tmp_path / "mend.xlsx"
    importer.refuses(xlsx(change=lambda sheet: sheet.merge_cells("E2:E3")), "--save-invalid", saved)
    assert "Rows with errors: 2." in importer.refuses(saved.read_bytes())


def test_the_file_to_mend_is_understood_as_the_first_file_was(importer, tmp_path):
    content = text([["商品", "数量", "最高总额", "颜色"], ["裙", "三", "10", "店铺色"]])
    choices = ["--map", "最高总额=unit_price_cap", "--map", "颜色=ignore", "--set", "size=无"]
    importer.refuses(content, *choices, "--save-invalid", saved := tmp_path / "mend.xlsx")
    book = load_workbook(saved)
    book.active["B2"] = 3
    book.save(saved)
    expected = Draft("裙", size="无", quantity=3, total_price_cap=3000)
    assert importer.accepts(saved.read_bytes()) == [expected]


def test_blank_cells_give_an_incomplete_draft(importer):
    assert importer.accepts(text([HEADER, ["裙", "", " "]])) == [Draft("裙")]


def test_a_price_is_per_unit_or_in_total_as_the_user_says(importer):
    assert "column C (限价) the cap for one unit" in importer.refuses(PRICED, "--skip-invalid")
    per_unit = importer.accepts(PRICED, "--map", "限价=unit_price_cap")
    assert [draft.total_price_cap for draft in per_unit] == [5970, None]
    others = text([["商品", "数量", "限价"], ["帽", 3, "19.90"], ["袜", "", "0.10"]])
    in_total = importer.accepts(others, "--map", "限价=total_price_cap")
    assert [draft.total_price_cap for draft in in_total] == [1990, 10]


@pytest.mark.parametrize("heading", ["最高采购价", "单价", "Price", "商品总价", "规格", "商品规格"])
def test_other_unclear_headings_are_asked_about(importer, heading):
    assert f"B ({heading})" in importer.refuses(text([["商品", heading], ["裙", "20"]]))


def test_columns_are_remembered_for_the_same_headings_only(importer):
    importer.accepts(PRICED, "--map", "限价=unit_price_cap")
    reordered = text([["限价", "商品", "数量"], ["0.07", "帽", 3]])
    assert importer.accepts(reordered) == [Draft("帽", quantity=3, total_price_cap=21)]
    importer.refuses(text([["商品", "限价"], ["袜", 5]]))


def test_a_price_column_that_was_empty_is_asked_about_once_it_is_filled(importer):
    importer.accepts(text([["商品", "数量", "限价"], ["帽", 1, ""]]))
    assert "one unit" in importer.refuses(PRICED)


def test_two_columns_for_one_field_are_named(importer):
    content = text([["商品", "数量", "数量"], ["裙", 1, 2]])
    assert "B (数量), C (数量)" in importer.refuses(content)
    assert importer.accepts(content, "--map", "@B=ignore")[0].quantity == 2


def test_an_id_and_a_link_are_asked_about_only_when_they_disagree(importer):
    headings = ["商品ID", "采购链接"]
    assert len(importer.accepts(text([headings, [724851306417, LINK], ["", ROWS[2][1]]]))) == 2
    for link in (LINK, ROWS[2][1]):
        assert "same goods in row 2" in importer.refuses(text([headings, [111222333444, link]]))


def test_unknown_headings_can_be_mapped_and_mistakes_in_that_are_named(importer):
    content = text([["清单"], ["货", "件数"], ["724851306417", 2]])
    assert "Say which column is which" in importer.refuses(content)
    assert "no column “货品”" in importer.refuses(content, "--map", "货品=goods")
    assert "“amount” is not one of" in importer.refuses(content, "--map", "货=amount")
    mapped = importer.accepts(content, "--map", "货=goods_id", "--map", "件数=quantity")
    assert mapped == [Draft(goods_id="724851306417", quantity=2)]


def test_a_missing_column_can_be_given_one_value(importer):
    content = text([["商品", "颜色"], ["裙", ""]])
    assert "A column already gives this" in importer.refuses(content, "--set", "color=无")
    assert "whole number" in importer.refuses(content, "--set", "quantity=many")
    assert importer.accepts(content, "--set", "size=无") == [Draft("裙", size="无")]


@pytest.mark.parametrize(("answer", "reference"), [("above", "A1"), ("none", "")])
def test_blank_references_among_filled_ones_are_asked_about(importer, answer, reference):
    content = text([HEADER, row(reference="A1"), row(reference="", size="L")])
    assert "but not row 3." in importer.refuses(content)
    made = importer.accepts(content, "--blank-references", answer)
    assert [draft.reference for draft in made] == ["A1", reference]


@pytest.mark.parametrize(("answer", "expected"), [("skip", DRAFTS[1:]), ("include", DRAFTS)])
def test_hidden_rows_are_asked_about(importer, answer, expected):
    content = xlsx(change=lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True))
    assert "filtered out: row 2." in importer.refuses(content)
    assert importer.accepts(content, "--hidden-rows", answer) == expected


def test_of_two_lists_in_a_workbook_the_user_picks_one(importer):
    def add_sheet(sheet):
        other = sheet.parent.create_sheet("下午")
        other.append(HEADER)
        other.append(ROWS[1])

    content = xlsx(change=add_sheet)
    assert "Sheet, 下午" in importer.refuses(content)
    assert "no visible sheet “晚上”" in importer.refuses(content, "--sheet", "晚上")
    assert importer.accepts(content, "--sheet", "下午") == DRAFTS[1:2]


def test_a_files_text_cannot_drive_the_terminal(importer):
    said = importer.refuses(text([["商品", "\x1b]0;x\x07"], ["\x1b]0;y\x07", 1]]))
    assert "control character" in said
    assert "\x1b" not in said


def test_a_terminal_gets_a_progress_bar(shop, importer, tmp_path):
    (file := tmp_path / "list.csv").write_bytes(text())
    screen, terminal = pty.openpty()
    command = [*BUYGATE, "import", file, "--as", "clerk"]
    subprocess.run(command, env=os.environ | shop.environment, stderr=terminal, check=True)
    assert b"100%" in os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)


def test_redirected_output_is_utf8_whatever_the_system_says(shop, importer, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    (tmp_path / "list.csv").write_text("title\n裙\n", encoding="utf-8")
    done = shop.run("import", tmp_path / "list.csv", "--as", "clerk", errors="replace")
    assert (done.returncode, "¥0.00" in done.stdout) == (0, True)


def test_a_row_that_belongs_to_the_order_above_gets_its_address_too(importer):
    rows = "订单号,商品,收货地址\nSO-1,裙,示例路\n,袜,\n,鞋,别处\n".encode()
    made = importer.accepts(rows, "--blank-references", "above")
    assert [draft.ship_to for draft in made] == ["示例路", "示例路", "别处"]


def test_an_unquoted_thousand_in_every_row_is_no_trailing_delimiter(importer):
    rows = "title,total_price_cap,reference,note\n裙,1,299.00,SO-1,\n袜,2,499.00,SO-2,\n"
    assert "may have slipped" in importer.refuses(rows.encode())


def test_a_file_at_the_row_limit_is_imported(importer):
    lines = "".join(f"裙,SO-{number}\n" for number in range(limits.ROWS))
    assert len(importer.accepts(f"title,reference\n{lines}".encode())) == limits.ROWS


def test_a_rounded_phone_number_is_an_error(importer):
    rows = "商品,收货人,电话\n裙,示例,8.61381E+12\n".encode()
    assert "has rounded this to 8.61381E+12" in importer.refuses(rows)
