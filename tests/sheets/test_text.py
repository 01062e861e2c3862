"""CSV, tab-separated text and pasted cells give the rows that their writer meant."""

import csv
import io
import random
from itertools import product

import pytest

from models.errors import Invalid, Unsupported
from models.sheets import files
from tests.sheets.saving import rows_of, sheet_of

ROWS = [
    ["商品名稱", "顏色", "數量", "備註"],
    ["夏季連衣裙", "黑色,M", "2", "急; 今天發"],
    ['行李箱 24"', "白色", "1", '兩行\n"字"'],
]


def text(rows, encoding="utf-8", **dialect):
    csv.writer(lines := io.StringIO(), **dialect).writerows(rows)
    return lines.getvalue().encode(encoding)


def pasted(cells):
    return list(files.pasted(cells).sheets[0].rows.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "big5", "utf-16", "utf-16-le"])
def test_the_encoding_delimiter_and_line_ending_make_no_difference(encoding):
    for delimiter, ending, quoting in product(",;\t", ("\r\n", "\n"), (0, csv.QUOTE_ALL)):
        content = text(ROWS, encoding, delimiter=delimiter, lineterminator=ending, quoting=quoting)
        assert rows_of(content) == ROWS, (delimiter, ending, quoting)
        assert files.read(content).guessed == (encoding in ("gbk", "big5"))


def test_utf8_is_never_taken_for_another_encoding():
    chance = random.Random(1)
    for _ in range(200):
        title = "".join(chr(chance.randint(0x4E00, 0x9FA5)) for _ in range(chance.randint(1, 4)))
        title += chance.choice(["", "é", "😀", "【】!!", "ß×"])
        assert rows_of(text([["title", "qty"], [title, 1]]))[1][0] == title


def test_the_encoding_is_judged_by_the_whole_file():
    rows = [["title", "note"], *[["dress", "x" * 100]] * 3000, ["夏季连衣裙", "今天发货"]]
    assert files.read(text(rows, "gbk")).guessed
    assert not files.read(text(rows[:-1], "gbk")).guessed


@pytest.mark.parametrize(
    ("word", "codec", "name"),
    [("crème", "cp1252", "Windows-1252"), ("黑色", "big5", "Big5"), ("黑色", "gbk", "GB18030")],
)
def test_a_guessed_encoding_can_be_confirmed_or_changed(word, codec, name):
    book = files.read(text([["color"], [word]], codec))
    assert book.guessed
    for chosen in (name, codec):
        settled = files.unpack(files.pack(book), chosen)
        assert (settled.sheets[0].rows[2], settled.encoding) == ([word], name)
        assert not settled.guessed


def test_an_encoding_that_does_not_fit_is_refused():
    with pytest.raises(Invalid, match="wrong_encoding"):
        files.read(text(ROWS, "gbk"), "UTF-8")
    with pytest.raises(Invalid, match="no_such_encoding"):
        files.read(text(ROWS), "rot13")
    with pytest.raises(Unsupported, match="unknown_encoding"):
        files.read(text(ROWS)[:20] + b"\xff\x81" + text(ROWS)[20:])


def test_the_delimiter_is_not_one_that_only_the_cells_hold():
    padded = "订单号\t,规格\n1001\t,颜色:黑;尺码:M\n1002\t,颜色:白;尺码:L\n"
    assert rows_of(padded.encode())[1] == ["1001\t", "颜色:黑;尺码:M"]
    european = "List, 4 August\ntitle;qty;cap\ndress;1;19,90\nshoes;2;5,00\n"
    assert rows_of(european.encode())[2] == ["dress", "1", "19,90"]
    assert pasted("裙\t黑,M,棉\n鞋\t白,38,布") == [["裙", "黑,M,棉"], ["鞋", "白,38,布"]]
    assert rows_of(b"sep=|\r\na,b|c\r\n") == [["a,b", "c"]]


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    for delimiter in ",\t":
        assert list(sheet_of(text([[], *ROWS, [], ROWS[1]], delimiter=delimiter)).rows) == [
            2,
            3,
            4,
            6,
        ]


@pytest.mark.parametrize(
    "rows",
    [
        [["商品", "数量"], ['"爆款"T恤', "1"]],
        [["商品", "数量"], ['"爆款T恤', "1"], ["帆布鞋", "2"]],
        [["商品", "数量"], ['"爆款T恤', "1"], ['行李箱 24"', "2"]],
        [["商品", "备注"], ["裙", '"急'], ['行李箱 24"', "不急"]],
        [["商品", "数量", "备注"], ['"爆款T恤', "1"], ["鞋", "1"], ["箱", "2", '24"']],
        [["商品"], ['"爆款T恤'], ['行李箱 24"']],
    ],
)
def test_a_stray_quote_in_pasted_or_tab_separated_text_is_text(rows):
    cells = "\r\n".join(map("\t".join, rows))
    assert pasted(cells) == rows_of(cells.encode()) == rows


def test_a_pasted_cell_loses_its_quotes_only_if_a_spreadsheet_added_them():
    assert pasted('"爆款"\t"甲\n某路""1""号"\t1') == [['"爆款"', '甲\n某路"1"号', "1"]]
    assert pasted('商品,数量\n"裙,黑",1\n"爆款"T恤,2')[1:] == [["裙,黑", "1"], ['"爆款"T恤', "2"]]


@pytest.mark.parametrize(
    "rows", ['裙,"急\n鞋,\n', '"爆款T恤,1\n行李箱 24",2\n', '"爆款T恤,1\n鞋,2\n行李箱,24"\n']
)
def test_a_quote_never_swallows_a_row_of_a_csv_file(rows):
    with pytest.raises(Invalid, match="broken_quotes") as refused:
        files.read(f"商品,备注\n{rows}".encode())
    assert refused.value.facts == {"row": 2}


def test_an_address_of_several_lines_with_commas_is_one_cell():
    rows = [["title", "address", "qty"], ["dress", "1 Main St, Apt 2\nTown\nCounty, State", "1"]]
    assert rows_of(text(rows)) == rows


def test_cells_are_read_as_a_spreadsheet_would_open_them():
    link = '=HYPERLINK("https://a.example/1","打开")'
    content = text([["'00123", '="00123"', "'90s", "'=1", "#N/A", "#1001", link]])
    assert rows_of(content) == [["00123", "00123", "'90s", "=1", "error_cell", "#1001", "打开"]]
    assert sheet_of(content).links == {(1, 6): "https://a.example/1"}


def test_the_euro_sign_of_chinese_windows_is_read():
    content = text(ROWS, "gbk").replace(b"2", b"\x802", 1)
    assert rows_of(content)[1] == ["夏季連衣裙", "黑色,M", "€2", "急; 今天發"]
    western = [["name", "price"], ["Crème brûlée für Café", "€2"], ["Größe", "3 €"]]
    assert rows_of(text(western, "cp1252")) == western
