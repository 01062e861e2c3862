"""Reading CSV and TSV."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from models.errors import Invalid, TooLarge, Unsupported
from models.imports import headings
from models.sheets import limits, output
from models.sheets.sheet import Flawed, Sheet

_DELIMITERS = "\t,;"
_ENCODINGS = ["utf_8", "gb18030", "utf_16", "utf_16_le"]
_LONGEST_LINE = 200_000
# Excel obeys this line and does not show it.
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


def read(content: bytes, mapped: Collection[str]) -> Sheet:
    text, encoding = _decode(content)
    if re.match(r"\s*<(?:[?!]|html|table|meta|head|body|div|style)", text, re.IGNORECASE):
        raise Unsupported("old_excel_file")  # Many "Excel" downloads are web pages.
    if stated := _SEPARATOR_LINE.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        top = text[:_LONGEST_LINE]
        delimiter = max(_DELIMITERS, key=lambda each: _fitness(top, each, mapped))

    sheet, number = Sheet(encoding=encoding), 0
    try:
        rows = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, cells in enumerate(rows, 1):
            if number > output.XLSX_ROWS:
                raise TooLarge("too_many_rows", limit=limits.ROWS)
            if any(cells):
                sheet.add(number, [_cell(cell) if cell[:1] in "'=#" else cell for cell in cells])
    except csv.Error:
        raise Invalid("broken_quotes", row=number + 1) from None
    return sheet


def _decode(content: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Order numbers and links look like noise to it, so no amount of noise rules an encoding out.
    # It would also rather read some short UTF-8 as GBK.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10)
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise Unsupported("unknown_encoding")
    return str(best).lstrip("\ufeff"), best.encoding.replace("_", "-").upper()


def _lines(text: str) -> Iterator[str]:
    for line in io.StringIO(text, newline=""):
        if len(line) > _LONGEST_LINE:
            raise TooLarge("too_much_content")
        yield line


def _fitness(top: str, delimiter: str, mapped: Collection[str]) -> tuple[int, int]:
    """The right delimiter brings out the most headings, or else splits the most rows."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(_lines(top), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), limits.TOP_ROWS))
    known = max((headings.score(row, mapped) for row in rows), default=0)
    return known, sum(len(row) > 1 for row in rows)


def _cell(text: str) -> str:
    if output.is_error_value(text):
        return Flawed(text, "error_cell")
    return output.unguard(text)
