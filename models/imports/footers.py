"""Totals and signature lines, which stand among a table's rows but are not data."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from models import money
from models.errors import Invalid
from models.imports.layout import Column, Layout
from models.sheets.sheet import cell_at

AMOUNTS = frozenset(("quantity", "total_price_cap", "unit_price_cap"))

_NAMING = (
    *("title", "title_variant", "color", "size", "color_size", "size_color", "sku", "goods"),
    *("reference", "line", "listing", "order_number", "tracking_number"),
)
_SERIAL_HEADINGS = ("序号", "行号", "项次", "no", "#", "sn")
_SERIAL = re.compile(r"[0-9]{1,5}(?:\.0?)?")
_TOTAL = (
    r"(?:.{0,12}(?:合 *[计計]|[总總] *[计計]|小 *[计計])|共计|总共|累计|汇总|总和"
    r"|(?:订单|采购)?[总總](?=[数數额額价價金件]))(?:金[额額]|[数數]量?|件数|[额額价價]|人民币)?"
    r"(?: *[:：(（¥￥0-9大].*)?|共 *[0-9]+ *[条行件项单款种].*|(?:金额|人民币)?[（(]?大写.*"
    r"|(?:grand |order |page |sub-? ?)?totals?(?: (?:amount|quantity|qty|price|cost|due|items))?"
    r"(?: *[:：(¥$0-9].*)?"
    # What is added to a total, or taken off it.
    r"|(?:sum|[应实]付(?:金额|款)?|运费|邮费|优惠后?|折后|税额|(?:已付)?[定订]金|尾款"
    r"|shipping|freight|discount|tax|vat) *[:：]?"
)
_SIGNATURE = (
    r"(?:制表|制单|填表|导出|打印|审核|审批|复核|批准|核准|经办|经手|负责|申请|采购|验收|财务"
    r"|主管|经理|製表|審核)(?:(?:人员?|员|时间|日期) *(?:[:：].*)?| *[:：].*)"
    r"|\w{0,4}(?:签[字名章]|盖章)[\W_]*(?:[:：].*)?|(?:authori[sz]ed )?signature[\W_]*(?::.*)?"
    r"|(?:prepared|approved|checked|reviewed|authori[sz]ed|ordered|requested|received|signed)"
    r" by\b.*|(?:exported|generated|printed)(?::| on | at | by ).*"
    r"|以上.{0,4}[共合].*|【[^】]{1,12}】"
    r"|(?:供应商|供货商|收货(?:人|地址)|联系(?:人|电话|方式)|电话|备注|注|说明|日期"
    r"|notes?|source|date) *[:：].*|# .*"
    r"|\W*以下空白\W*|第 *[0-9]+ *页.*|page [0-9]+(?: of [0-9]+)?|thank you for .*"
    r"|请.{2,}[，,。！!].*|.*谢谢[。！!]?|[`=~]{3,}"
)
_LABEL = re.compile(f"(?P<total>{_TOTAL})|{_SIGNATURE}", re.IGNORECASE | re.DOTALL)
_ID_OR_LINK = re.compile(r"[0-9]{9}|://")
_PART_OF_TOTAL = re.compile("[计計总總]|total|sum", re.IGNORECASE)
# A spreadsheet will sum a column of ids as readily as any other.
_COUNT = re.compile(r"[-—/\s]*|[0-9][0-9.Ee+]* *[条行项单款种个]?")
_AMOUNT = re.compile(r"[¥￥x×]? ?([0-9][0-9,.]*) ?\D{0,6}")


def find(layout: Layout, header: list[str], rows: Mapping[int, list[str]]) -> set[int]:
    """Also repeats of the header, and rows with nothing in the columns that are read."""
    meanings = {column.index: column.meaning for column in layout.columns if column.is_read}
    naming = [column.index for column in layout.meaning(*_NAMING)]
    serial = _serial_column(layout)
    found = set()
    for number, cells in rows.items():
        if cells == header or not any(cell_at(cells, index) for index in meanings):
            found.add(number)
        elif layout.profile.exact or (serial and _SERIAL.fullmatch(cell_at(cells, serial.index))):
            continue
        elif _is_footer(cells, meanings, naming) or (serial and _is_caption(cells, meanings)):
            found.add(number)
    body = [number for number in rows if number not in found]
    if body and _is_sum(rows[body[-1]], [rows[number] for number in body[:-1]], meanings):
        found.add(body[-1])
    return found


def _serial_column(layout: Layout) -> Column | None:
    """A row that has a number in it is a row, whatever it is called."""
    unread = (column for column in layout.columns if not column.is_read)
    serial = (column for column in unread if column.simple in _SERIAL_HEADINGS)
    return next((each for each in serial if any(map(_SERIAL.fullmatch, each.samples))), None)


def _is_caption(cells: list[str], meanings: Mapping[int, str]) -> bool:
    """Among numbered rows, a title alone with no number heads a section."""
    return {meaning for index, meaning in meanings.items() if cell_at(cells, index)} == {"title"}


def _is_footer(cells: Sequence[str], meanings: Mapping[int, str], naming: Collection[int]) -> bool:
    """`naming` are the columns that say what a row is about. Labels may stand in any column."""
    named = [cell for index in naming if index < len(cells) and (cell := cells[index].strip())]
    about = " ".join(named)
    if len(named) > 1 and _ID_OR_LINK.search(about) and not _PART_OF_TOTAL.search(about):
        return False  # As for nearly every row.
    filled = {index: text for index, cell in enumerate(cells) if (text := cell.strip()[:200])}
    labels = {index: found for index, cell in filled.items() if (found := _LABEL.fullmatch(cell))}
    # Beside an id, a label in another column is only a note, or a status such as Shipping.
    totals = [index for index, found in labels.items() if found["total"]]
    if totals and (any(index in naming for index in totals) or not _ID_OR_LINK.search(about)):
        return all(_LABEL.fullmatch(cell[:200]) or _COUNT.fullmatch(cell) for cell in named)
    # A signature line starts with its label, and has no quantity. A row's note may start with 注：.
    first = next(iter(filled))
    if first not in labels or (named and meanings.get(first) in (None, "note") and len(labels) < 2):
        return False
    return not any(meanings.get(i) in AMOUNTS and _AMOUNT.fullmatch(c) for i, c in filled.items())


def _is_sum(last: list[str], others: Sequence[list[str]], meanings: Mapping[int, str]) -> bool:
    """A row of totals need not say that it is one."""
    filled = {index: meaning for index, meaning in meanings.items() if cell_at(last, index)}
    if not (others and {*filled.values()} <= {*AMOUNTS, "sale_amount", "total_price"}):
        return False
    return any(0 < _number(last, i) == sum(_number(row, i) for row in others) for i in filled)


def _number(cells: list[str], index: int) -> money.Fen:
    with suppress(Invalid):
        if found := _AMOUNT.fullmatch(cell_at(cells, index).strip()):
            return money.parse(found[1]) or 0
    return 0
