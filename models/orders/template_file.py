"""Reading the sales platform's own shipments template. Its example rows are not kept."""

import re
from itertools import islice, zip_longest

from models import text
from models.errors import Invalid
from models.orders import carriers
from models.orders.template import Template
from models.sheets import files, limits
from models.sheets.sheet import Book, Sheet, cell_at

_LONGEST_HEADING, _MOST_CARRIERS, _LONGEST_CARRIER = 200, 2000, 40
# Tried in this order on each heading, without its remarks in brackets.
_HEADINGS = {
    "tracking_number": "(快递|物流|运|发货|包裹)运?(单号|单编号|编号|号)码?|(tracking|waybill).*",
    "carrier": "(快递|物流|承运)(公司|商|方)?(名称)?|(carrier|courier|shippingprovider).*",
    "line": "(子|商品)订?单(编号|号|id)|line(id|item)?|order(item|line)id",
    "reference": "(主|平台|销售|原始|店铺)?订单(编号|号|id)码?|销售单号|reference"
    "|order(id|no|number|sn)",
}
_FIT_TITLE = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")  # What Excel can call a sheet.
_REMARKS = re.compile(r"[(\[【].*|必填|选填|[\s*_:.-]", re.DOTALL)


def read(name: str, content: bytes) -> Template:
    book = files.read(content)
    tops = [
        (sheet, number) for sheet in book.sheets for number in islice(sheet.rows, limits.TOP_ROWS)
    ]
    if not tops:
        raise Invalid("template_empty")
    sheet, number = max(tops, key=lambda top: _score(top[0].rows[top[1]]))
    width = max(index + 1 for index, cell in enumerate(sheet.rows[number]) if cell.strip())
    top = [
        [str(cell_at(sheet.rows.get(row, []), column))[:1000] for column in range(width)]
        for row in range(max(1, number - limits.TOP_ROWS), number + 1)
    ]
    meanings = _meanings(top[-1])
    is_text = bool(book.encoding)
    return Template(
        name=name or "template",
        top=top,
        meanings=meanings,
        format="csv" if is_text else "xlsx",
        sheet=sheet.name if _FIT_TITLE.fullmatch(sheet.name) else Template.sheet,
        encoding="gb18030" if book.encoding.lower().startswith("gb") else Template.encoding,
        carriers=_carriers(book, sheet, number, meanings),
    )


def _score(cells: list[str]) -> tuple[int, int]:
    return sum(map(bool, _meanings(cells))), sum(bool(cell.strip()) for cell in cells)


def _meanings(headings: list[str]) -> list[str]:
    """Of two columns for one meaning, the first is filled."""
    found: list[str] = []
    for heading in headings:
        plain = _REMARKS.sub("", text.fold(heading[:_LONGEST_HEADING]))
        meaning = next((m for m, words in _HEADINGS.items() if re.fullmatch(words, plain)), "")
        found.append("" if meaning in found else meaning)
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
