"""Reading the sales platform's own shipments template. Its example rows are not kept."""

import codecs
import re
from dataclasses import replace
from itertools import zip_longest

from models.errors import Invalid
from models.imports import columns, layout, profiles, table
from models.imports.headings import IGNORE
from models.imports.kinds import Kind
from models.imports.layout import Layout
from models.orders import carriers
from models.orders.template import MEANINGS, Template
from models.sheets import decoding, delimited, files, limits
from models.sheets.sheet import Book, Sheet, cell_at

_KIND = Kind("template", MEANINGS, needs=())
_MOST_CARRIERS, _LONGEST_CARRIER = 2000, 40
_FIT_TITLE = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")  # What Excel can call a sheet.


def read(name: str, content: bytes) -> Template:
    book, words = files.read(content), table.Words([_KIND.name], MEANINGS)
    found = [(sheet, table.header(sheet, words)) for sheet in book.sheets if sheet.rows]
    if not found:
        raise Invalid("template_empty")
    sheet, fit = max(found, key=lambda each: each[1].known)
    number = fit.row or next(iter(sheet.rows))
    width = max(index + 1 for index, cell in enumerate(sheet.rows[number]) if cell.strip())
    top = [
        [str(cell_at(sheet.rows.get(row, []), column))[:1000] for column in range(width)]
        for row in range(max(1, number - limits.TOP_ROWS), number + 1)
    ]
    meanings = _meanings(top[-1])
    made = Template(
        name=name or "template",
        top=top,
        meanings=meanings,
        sheet=sheet.name if _FIT_TITLE.fullmatch(sheet.name) else Template.sheet,
        carriers=_carriers(book, sheet, number, meanings),
    )
    if not book.encoding:
        return made
    delimiter = delimited.delimiter_of(decoding.decode(content, book.encoding)[0])
    return replace(
        made,
        format="txt" if delimiter == "\t" else "csv",
        delimiter=delimiter,
        encoding=decoding.codec_of(book.encoding),
        has_mark=content.startswith(codecs.BOM_UTF8),
    )


def _meanings(names: list[str]) -> list[str]:
    """Of two columns for one meaning, the first is filled."""
    every = [layout.Column(index, name, ()) for index, name in enumerate(names)]
    columns.look_up(Layout(_KIND, 1, every, profiles.recognize(names, [_KIND.name])))
    found: list[str] = []
    for column in every:
        found.append("" if column.meaning in (IGNORE, *found) else column.meaning)
    return found


def _carriers(book: Book, main: Sheet, heading_row: int, meanings: list[str]) -> list[str]:
    """The carrier column's examples, and every column that lists carriers."""
    names: list[str] = []
    for sheet in book.sheets:
        rows = [
            cells for row, cells in sheet.rows.items() if sheet is not main or row > heading_row
        ]
        for index, column in enumerate(zip_longest(*rows[:_MOST_CARRIERS], fillvalue="")):
            cells = [cell.strip() for cell in column if 0 < len(cell.strip()) <= _LONGEST_CARRIER]
            is_own = sheet is main and meanings[index : index + 1] == ["carrier"]
            if is_own or len(set(filter(carriers.usual_name, cells))) > 1:
                names += cells
    return list(dict.fromkeys(names))[:_MOST_CARRIERS]
