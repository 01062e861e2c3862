"""Reading CSV, tab-separated text and pasted cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from models.errors import Invalid, TooLarge
from models.sheets import cells, limits
from models.sheets.sheet import Sheet

_DELIMITERS = "\t,;"
# Excel obeys this line and does not show it.
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*\n', re.IGNORECASE)
# Exports put a tab beside a long number, so that a spreadsheet takes it for text.
_PADDING = re.compile(r'\t"?(?=[,;])|(?<![^,;\n])"?\t')


def read(text: str, pasted: bool = False) -> Sheet:
    text = _with_newlines(text)
    delimiter = delimiter_of(text)
    if stated := _SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
    lines = text.split("\n", limits.XLSX_ROWS + 1)
    if len(lines) > limits.XLSX_ROWS + 1:
        raise TooLarge("too_many_rows", limit=limits.ROWS)
    if max(map(len, lines)) > limits.LINE:
        raise TooLarge("too_much_content")

    loose = pasted or delimiter == "\t"
    rows = _loose_rows(text, delimiter, pasted) if loose else _strict_rows(lines, delimiter)
    sheet = Sheet()
    for number, row in enumerate(rows, 1):
        if any(row):
            sheet.add(number, cells.from_text(sheet, number, row))
    return sheet


def delimiter_of(text: str) -> str:
    top = _with_newlines(text[: limits.LINE])
    if stated := _SEPARATOR_LINE.match(top):
        return stated[1]
    return max(_DELIMITERS, key=lambda each: _fitness(top, each))


def as_pasted(sheet: Sheet) -> str:
    """As a spreadsheet would copy it, with each row on the line of its number."""

    def quoted(cell: str) -> str:
        return '"{}"'.format(cell.replace('"', '""')) if "\t" in cell or "\n" in cell else cell

    rows = (sheet.rows.get(number, ()) for number in range(1, max(sheet.rows, default=0) + 1))
    return "\n".join("\t".join(map(quoted, row)) for row in rows)


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _fitness(top: str, delimiter: str) -> tuple[int, int, bool, int]:
    """The right delimiter splits the most rows, and the most evenly. Cells seldom hold a tab."""
    rows: list[list[str]] = []
    lines = io.StringIO(_PADDING.sub("", top).replace('"', "") if delimiter == "\t" else top)
    with suppress(csv.Error):
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), limits.TOP_ROWS))
    widths = Counter(len(row) for row in rows if any(row[1:]))
    width, alike = widths.most_common(1)[0] if widths else (0, 0)
    return widths.total(), alike, delimiter == "\t", width


def _strict_rows(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """In CSV, only quotes keep a comma in its cell, so one that is out of place is an error."""
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start = widest = 0
    try:
        for row in reader:
            its_lines, start = lines[start : reader.line_num], reader.line_num
            if len(its_lines) > 1 and _are_rows(its_lines, delimiter, len(row), widest):
                raise csv.Error
            number, widest = number + 1, max(widest, len(row))
            yield row
    except csv.Error:
        raise Invalid("broken_quotes", row=number + 1) from None


def _loose_rows(text: str, delimiter: str, pasted: bool) -> Iterator[list[str]]:
    """A quote is text, unless it is one of a pair that encloses a cell."""
    between = re.escape(delimiter)
    cell = re.compile(f'( *"((?:[^"]|"")*+)" *|[^{between}\n]*)({between}|\n|\\Z)')
    # A spreadsheet puts quotes on the clipboard only around a tab or a line break.
    from_spreadsheet = pasted and delimiter == "\t"

    def split(start: int, stop: int) -> tuple[list[str], int]:
        row = []
        for match in islice(cell.finditer(text, start, stop), limits.LINE):
            whole, inside, after = match.groups()
            as_typed = inside is None or (from_spreadsheet and not {"\t", "\n"} & {*inside})
            row.append(whole if as_typed else inside.replace('""', '"'))
            if after != delimiter:
                return row, match.end(1)
        raise TooLarge("too_much_content")

    start = widest = 0
    while start < len(text):
        end = end_of_line = text.find("\n", start) % (len(text) + 1)
        if '"' not in (line := text[start:end]):
            row = line.split(delimiter)
        else:
            row, end = split(start, len(text))
        if end > end_of_line and (
            _are_rows(text[start:end].split("\n"), delimiter, len(row), widest)
            or any("\n" in each and "\t" in each.strip() for each in row)
        ):
            row, end = split(start, end_of_line)
        start, widest = end + 1, max(widest, len(row))
        yield row


def _are_rows(lines: list[str], delimiter: str, width: int, widest: int) -> bool:
    """Whether lines that two quotes join into a row of `width` cells are each a row already."""
    widths = {line.count(delimiter) + 1 for line in lines if line.strip()}
    return widths == {widest} or min(widths) >= width > 1
