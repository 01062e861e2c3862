"""Upload, preview and confirm, without a browser."""

import io
import subprocess
import sys

import pytest
from openpyxl import load_workbook

from models import database
from models.imports import imports, uploads
from models.sheets import files, limits
from tests.imports.samples import DRAFTS, HEADER, ROWS, Preview, row, stored, text, xlsx
from tests.support import selling
from tests.support.shop import ROOT, html, key, listed, race, words

WITH_AN_ERROR = text([HEADER, *ROWS[:2], row(goods="9.72485E+11", reference="B2")])


def kept():
    return database.value("SELECT count(*) FROM import_upload")


def test_a_preview_stores_no_task_and_confirming_stores_them_all(shop, clerk):
    preview = Preview.of(clerk, xlsx(), "上午.xlsx")
    assert "Sheet: Sheet. The headings are in row 1." in preview.says()
    assert "New drafts: 3, with caps of ¥1,319.50 in all." in preview.says("#import-summary")
    assert "724851306417 黑色 M 2 19.90" in preview.rows()[2]
    assert stored() == []

    result = html(preview.confirm())
    assert (stored(), kept()) == (DRAFTS, 0)
    assert len(listed(clerk.get(result.select_one("a[href*='import=']")["href"]))) == 3
    assert "上午.xlsx Purchase list clerk" in words(html(clerk.get("/imports")).tbody)


def test_pasted_cells_are_imported(clerk):
    cells = text(delimiter="\t").decode()
    Preview(clerk, clerk.post("/imports", {"cells": cells}, follow=True)).confirm()
    assert stored() == DRAFTS


def test_a_resent_upload_or_confirmation_changes_nothing(shop, clerk):
    form = {"cells": "商品\n裙", "key": key()}
    assert clerk.post("/imports", form).location == clerk.post("/imports", form).location
    assert kept() == 1
    preview = Preview(clerk, clerk.post("/imports", form, follow=True))
    first = preview.confirm(follow=False)
    with shop.unchanged():
        assert preview.confirm(follow=False).location == first.location
        assert preview.confirm(key=key()).status_code == 404


def test_a_double_click_imports_once(clerk):
    preview, other = Preview.of(clerk, text([HEADER, row(reference="")])), clerk.twin()
    url, form = f"{preview.url}/confirm", preview.fields()
    first, second = race(lambda: clerk.post(url, form), lambda: other.post(url, form))
    assert first.location == second.location == "/imports/1"
    assert len(stored()) == 1


def test_questions_block_the_import_until_they_are_answered(clerk):
    preview = Preview.of(clerk, text([["商品", "规格", "限价"], ["裙", "M;黑色", "9.95"]]))
    assert "C (限价)" in preview.says("#questions")
    assert (preview.confirm().status_code, stored()) == (422, [])
    preview.choose({"@B": "size_color", "@C": "unit_price_cap", "quantity": "2"})
    assert "黑色 M 2 19.90" in preview.rows()[2]
    preview.confirm()
    assert stored()[0].total_price_cap == 1990

    again = Preview.of(clerk, text([["商品", "规格", "限价"], ["鞋", "38;白色", "5"]]))
    assert (again.says("#questions"), again.fields()["@C"]) == ("", "unit_price_cap")


def test_a_row_with_an_error_does_not_show_its_unit_price_as_the_cap(clerk):
    preview = Preview.of(clerk, text([["商品ID", "数量", "单价上限"], ["9.7E+11", "3", "9.95"]]))
    assert "9.95 × 3" in preview.rows()[2]


def test_choices_that_were_not_previewed_are_shown_before_they_are_imported(clerk):
    preview = Preview.of(clerk, text())
    changed = Preview(clerk, preview.confirm(**{"@F": "unit_price_cap"}))
    assert stored() == []
    assert "Your choices changed the rows" in changed.says()
    assert "39.80" in changed.rows()[2]


def test_a_tab_imports_only_as_it_showed_the_file(clerk):
    preview = Preview.of(clerk, text())
    Preview(clerk, clerk.get(preview.url)).choose({"kind": "sales"})
    assert "Your choices changed the rows" in Preview(clerk, preview.confirm()).says()
    assert stored() == []


def test_choosing_another_sheet_drops_the_answers_about_the_first(clerk):
    def add_sheet(sheet):
        other = sheet.parent.create_sheet("下午")
        other.append(HEADER[::-1])
        other.append(ROWS[1][::-1])

    preview = Preview.of(clerk, xlsx(change=add_sheet))
    preview.choose({"sheet": "下午"})
    preview.confirm()
    assert stored() == DRAFTS[1:2]


def test_rows_with_errors_block_unless_left_out_and_can_be_downloaded(shop, clerk):
    preview = Preview.of(clerk, WITH_AN_ERROR)
    assert "A spreadsheet has rounded this" in preview.rows()[4]
    with shop.unchanged():
        assert preview.confirm().status_code == 422
    before = clerk.get(f"{preview.url}/errors")
    result = html(preview.confirm(skip_invalid="on"))
    assert stored() == DRAFTS[:2]
    for download in (before, clerk.get(result.select_one(".banner a")["href"])):
        heading, bad = load_workbook(io.BytesIO(download.data)).active.values
        assert heading == (*HEADER, "Row", "Problem", "(buygate)")
        assert (bad[1], bad[-3]) == ("9.72485E+11", 4)


def test_a_large_preview_has_problems_first_and_is_paged(clerk):
    rows = [row(reference=f"A{number}") for number in range(150)]
    preview = Preview.of(clerk, text([HEADER, *rows, row(size=""), row(quantity="?")]))
    assert list(preview.rows()) == [153, 152, *range(2, 100)]
    preview.choose({"from": "100"})
    assert list(preview.rows()) == list(range(100, 152))


def test_the_pager_keeps_a_changed_mapping_and_every_pages_ticks(clerk):
    preview = Preview.of(clerk, text([HEADER, *(row(reference=f"A{n}") for n in range(2, 152))]))
    next_page = preview.page.select(".pager button")[-1]
    preview.choose(
        {next_page["name"]: next_page["value"], "@H": "ignore", "leave_out": ["2", "50"]}
    )
    assert list(preview.rows()) == list(range(102, 152))
    result = Preview(clerk, preview.confirm(leave_out="151"))
    assert {f"A{n}" for n in range(2, 152)} - {d.reference for d in stored()} == {
        "A2",
        "A50",
        "A151",
    }
    assert {draft.note for draft in stored()} == {""}
    assert list(result.rows().values())[:2] == [
        "2 Left out A2 夏季连衣裙",
        "50 Left out A50 夏季连衣裙",
    ]


def test_the_result_lists_rows_without_addresses_for_as_long_as_the_import_is_listed(
    time_machine, importer, clerk
):
    rows = [
        ["商品", "数量", "电话"],
        ["裙", 1, "13800000000"],
        ["鞋", 1, "1.38123E+10"],
        ["合计", 2],
    ]
    importer.accepts(text(rows), "--skip-invalid")
    time_machine.advance(3 * 3600)
    for number in range(imports.LISTED):
        shown = Preview(clerk, clerk.get("/imports/1")).rows()
        assert [line.split()[1] for line in shown.values()] == ["Error", "New", "Passed"]
        assert "138" not in database.value("SELECT effects FROM task_import WHERE id = 1")
        importer.accepts(text([["商品"], [f"帽{number}"]]))
    assert Preview(clerk, clerk.get("/imports/1")).rows() == {}


def test_the_encoding_is_named_asked_about_and_can_be_changed(clerk):
    preview = Preview.of(clerk, text([["title", "color"], ["scarf", "黑色"]], "big5"))
    assert "what its encoding is" in preview.says("#questions")
    preview.choose({"encoding": "GB18030"})
    assert "堵︹" in preview.rows()[2]
    preview.choose({"encoding": "Big5"})
    assert "Text in Big5." in preview.says()
    preview.confirm()
    assert stored()[0].color == "黑色"


def test_an_upload_is_parsed_once(clerk, monkeypatch):
    preview = Preview.of(clerk, xlsx())
    monkeypatch.setattr(files, "read", None)
    preview.choose({"@H": "note"})
    preview.confirm()
    assert stored() == DRAFTS


def test_a_guess_that_the_form_sends_back_is_no_answer(clerk):
    def file(status):
        return text([["商品", "其他"], [f"裙{status}", status]])

    Preview.of(clerk, file("")).confirm()
    assert "B (其他) speaks of canceling" in Preview.of(clerk, file("已退款")).says("#proposals")


def test_skipped_rows_are_reported_and_can_be_asked_for(clerk):
    content = text([HEADER, row(reference=""), row(reference="", size="L")])
    first, second = Preview.of(clerk, content), Preview.of(clerk, content)
    first.confirm()
    assert "Already task T000001" in words(html(second.confirm()).tbody)
    third = Preview.of(clerk, content)
    assert "Import as drafts" not in third.says()
    third.choose({"again_row": "3"})
    assert "New drafts: 1," in third.says("#import-summary")
    third.confirm()
    assert [draft.size for draft in stored()] == ["M", "L", "L"]


@pytest.mark.parametrize(
    ("content", "status", "advice"),
    [
        (bytes.fromhex("d0cf11e0") + bytes(600), 415, "save it as .xlsx"),
        (text([HEADER]), 422, "no row to import"),
        (bytes(limits.FILE_BYTES + 1), 413, "larger than 20 MiB"),
    ],
    ids=["xls", "empty", "large"],
)
def test_a_file_that_cannot_be_read_is_not_kept(shop, clerk, content, status, advice):
    with shop.unchanged():
        response = clerk.post("/imports", {"file": (io.BytesIO(content), "list.xlsx")})
    assert response.status_code == status
    assert advice in words(html(response).select_one("#refusal"))


def test_an_upload_is_private_to_its_uploader_and_project(shop, clerk, owner):
    preview = Preview.of(clerk, WITH_AN_ERROR)
    shop.command("project", "add", "second")
    shop.command("user", "role", "clerk", "clerk", "--project", "second")
    clerk = shop.person("clerk")
    for person, query in ((owner, "?project=default"), (clerk, "?project=second")):
        form = preview.fields() | {"csrf_token": person.csrf_token, "skip_invalid": "on"}
        with shop.unchanged():
            assert person.get(preview.url + query).status_code == 404
            assert person.get(f"{preview.url}/errors{query}").status_code == 404
            assert person.post(f"{preview.url}/confirm{query}", form).status_code == 404
            person.post(f"{preview.url}/discard{query}")


def test_an_upload_survives_a_change_of_server(shop, clerk):
    preview = Preview.of(clerk, text())
    shop.restart()
    preview.confirm()
    assert stored() == DRAFTS


def test_uploads_are_few_and_go_when_discarded_or_stale(time_machine, clerk):
    previews = [Preview.of(clerk, text()) for _ in range(uploads.MOST_EACH + 1)]
    assert kept() == uploads.MOST_EACH
    assert clerk.get(previews[0].url).status_code == 404
    clerk.post(f"{previews[1].url}/discard")
    assert kept() == uploads.MOST_EACH - 1
    time_machine.advance(uploads.LIFETIME / 1000)
    assert "no longer kept" in clerk.get(previews[-1].url).text
    assert kept() == 0


def test_a_viewer_cannot_import(shop):
    viewer = shop.person("viewer")
    with shop.unchanged():
        assert viewer.get("/imports").status_code == 403
        assert viewer.post("/imports", {"cells": "商品\n裙"}).status_code == 403


def test_a_files_text_stays_text(clerk):
    markup = "<b>x</b>"
    preview = Preview.of(clerk, text([["商品", markup], [markup, markup]]), "<i>x.csv")
    assert markup in preview.rows()[2]
    assert not preview.page.select("main b, main i")
    assert not html(preview.confirm()).select("main i")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_template_can_be_filled_in_and_keeps_ids_as_text(clerk, language):
    download = clerk.get("/imports/template", headers={"Accept-Language": language})
    book = load_workbook(io.BytesIO(download.data))
    columns = book.active.column_dimensions["A"]
    assert (columns.max, columns.number_format) == (book.active.max_column, "@")
    book.active.append([*ROWS[0][:7], "某路1号", ROWS[0][7]])
    book.save(filled := io.BytesIO())
    Preview.of(clerk, filled.getvalue()).confirm()
    assert stored() == [DRAFTS[0]._replace(ship_to="某路1号")]


def test_a_server_loads_no_spreadsheet_library_until_it_needs_one(shop):
    script = "import app, sys; app.create_app(); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, env=shop.environment, text=True
    )
    assert "flask" in loaded.split()
    assert {"chardet", "python_calamine", "xlrd", "xlsxwriter"}.isdisjoint(loaded.split())


def test_a_new_products_row_says_that_it_needs_a_source(clerk):
    said = Preview.of(clerk, selling.export_of(selling.sale(quantity=""))).rows()[2]
    assert "Its product needs a source." in said
    assert ("Quantity" in said, "Goods ID" in said) == (True, False)


def test_the_bad_rows_of_a_new_file_come_before_its_columns(clerk):
    assert "Row 4" in Preview.of(clerk, WITH_AN_ERROR).says("#first-errors")
