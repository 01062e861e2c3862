"""A file that is damaged, too large or of another kind is refused, and harms nothing."""

import io
import random
import sys

import openpyxl
import pytest

from models.errors import Refusal
from models.sheets import files, limits
from tests.imports.samples import rewritten
from tests.sheets.saving import Table, rows_of, saved, sheet_of, web_page, xls, xlsx

ROWS = [["商品", "数量"], ["夏季连衣裙", "2"], ["帆布鞋", "1"]]
TABLE = Table(ROWS)


def refusal(content):
    with pytest.raises(Refusal) as caught:
        sheet_of(content)
    return caught.value.code


def with_cell(place):
    book = openpyxl.load_workbook(io.BytesIO(xlsx(TABLE)))
    book.active[place] = "x"
    return saved(book)


def test_other_kinds_of_file_are_told_apart():
    office = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
    assert refusal(office + "EncryptedPackage".encode("utf-16-le")) == "password_protected"
    for content in (office, b"%PDF-1.7", xlsx(TABLE)[:2000], web_page(TABLE)[:-20]):
        assert refusal(content) == "not_a_spreadsheet"
    excel_xml = b"<?xml version='1.0'?><Workbook><Table><Row><Cell>1</Cell></Row></Table>"
    for content in (excel_xml, b"MIME-Version: 1.0\r\n", b"<html><p>Please sign in"):
        assert refusal(content) == "old_excel_file"


def test_xml_that_would_be_misread_is_refused():
    entity = '<!DOCTYPE w [<!ENTITY a "b">]><worksheet'
    assert refusal(rewritten(xlsx(TABLE), "<worksheet", entity)) == "not_a_spreadsheet"
    assert refusal(rewritten(xlsx(TABLE), 'r="([AB]?)3"', r'r="\g<1>2"')) == "not_a_spreadsheet"


@pytest.mark.slow
def test_a_damaged_workbook_is_read_rightly_or_refused():
    chance, whole, outcomes = random.Random(2), xlsx(TABLE), set()
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[chance.randrange(4, len(whole))] = chance.randrange(256)
        try:
            assert rows_of(bytes(damaged)) == ROWS
            outcomes.add("read")
        except Refusal as refused:
            outcomes.add(refused.code)
    assert outcomes >= {"read", "not_a_spreadsheet"}


def test_a_far_away_cell_is_read_or_named():
    assert sheet_of(with_cell("C1048576")).rows[1048576] == ["", "", "x"]
    assert refusal(with_cell("XFD1048576")) == "too_many_columns"
    whole_sheet = '</sheetData><mergeCells><mergeCell ref="J9:XFD1048576"/></mergeCells>'
    assert rows_of(rewritten(xlsx(TABLE), "</sheetData>", whole_sheet)) == ROWS


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_a_small_file_that_asks_for_gigabytes_ends_only_the_child():
    assert refusal(with_cell("CA1048576")) == refusal(with_cell("IV1048576")) == "too_much_content"


def test_a_parser_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "READING_SECONDS", 0.001)
    assert refusal(xls(TABLE)) == "too_much_content"


def test_each_limit_has_its_refusal():
    assert refusal(b"x" * (limits.FILE_BYTES + 1)) == "file_too_large"
    assert refusal(b"x\n" * (limits.ROWS + 101)) == refusal(b"\n" * 2**21) == "too_many_rows"
    assert refusal(b"a," * limits.COLUMNS + b"a") == "too_many_columns"
    assert refusal(b"title\n" + b"," * 300_000) == "too_much_content"
    zip_bomb = rewritten(xlsx(TABLE), "<sheetData>", "<sheetData>" + " " * limits.UNZIPPED_BYTES)
    assert refusal(zip_bomb) == "too_much_content"
    one_text_in_many_cells = Table([["裙", "x" * 32_000], *[["裙"]] * 999], [(1, 1, 1000)])
    assert refusal(xlsx(one_text_in_many_cells)) == "too_much_content"


def test_a_sheet_that_is_too_long_does_not_keep_another_from_being_read():
    book = openpyxl.load_workbook(io.BytesIO(xlsx(TABLE)))
    archive = book.create_sheet("历史")
    for number in range(limits.ROWS + 200):
        archive.append([number])
    short, long = files.unpack(files.pack(files.read(saved(book)))).sheets
    assert (list(short.rows.values()), short.excess) == (ROWS, None)
    assert (len(long.rows), long.excess.code) == (limits.TOP_ROWS, "too_many_rows")
