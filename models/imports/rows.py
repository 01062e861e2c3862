"""One row of a sheet: a draft, its problems, or no purchase at all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from models import money
from models.errors import Invalid, Problem
from models.imports import headings, variants
from models.imports.columns import Layout
from models.imports.headings import COLOR_SIZE, IGNORE, SIZE_COLOR, UNIT_CAP
from models.sheets.sheet import Flawed, Sheet, cell_at
from models.tasks import fields, goods
from models.tasks.fields import Draft

_TOTAL = re.compile(
    r"(?:合 *计|总 *计|小 *计|共计|汇总|总数|总和|合計|總計|(?:grand |sub-?)?totals?|sum)"
    r"(?: *[:：(（].*| *[0-9]+ *[件条项行单].*)?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"(?:(?:制表|导出|打印|审核)(?:人|时间|日期)?|备注|注|说明|notes?|source) *[:：]"
    r"|(?:exported|generated|printed)(?::| on | at | by )|共 *[0-9]+ *[条行]|# ",
    re.IGNORECASE,
)
_ID_AS_FLOAT = re.compile(r"([0-9]{4,15})\.0+")
_AMOUNTS = ("quantity", "total_price_cap", UNIT_CAP)


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]
    draft: Draft | None = None
    problems: list[Problem] = field(default_factory=list)
    exported_as: str = ""


class Reader:
    def __init__(self, sheet: Sheet, layout: Layout, values: Mapping[str, str]) -> None:
        self._sheet, self._layout, self._values = sheet, layout, values
        used = (column for column in layout.columns if column.fills)
        self._used = sorted(used, key=lambda column: headings.address_rank(column.heading))
        self._is_our_export = layout.is_our_export
        self._of_id = next((c.index for c in layout.columns if c.heading == "task_id"), 0)
        self._per_unit = layout.is_priced_per_unit
        self._of_goods = [
            column.index for column in self._used if {"goods", "color", "size"} & {*column.fills}
        ]

    def is_purchase(self, cells: list[str]) -> bool:
        """Not totals or a footnote, nor a row with nothing in the columns that we read."""
        if not any(cell_at(cells, column.index) for column in self._used):
            return False
        first = next(index for index, cell in enumerate(cells) if cell.strip())
        if _FOOTNOTE.match(cells[first].strip()) and not any(cells[first + 1 :]):
            return False
        if not _TOTAL.fullmatch(cells[first].strip()):
            return True
        others = (cell_at(cells, index) for index in self._of_goods if index != first)
        return any(cell.strip(" -—/") for cell in others)

    def repeats_header(self, row: Row) -> bool:
        """Lists that were pasted together repeat their header. It must be the same header."""
        header = self._sheet.rows.get(self._layout.header, [])
        if row.cells == header:
            return True
        if not row.problems or headings.score(row.cells) < 2:
            return False
        meanings = {index: headings.meaning(cell) for index, cell in enumerate(row.cells)}
        if sum(meaning != IGNORE for meaning in meanings.values()) * 2 <= len(self._used):
            return False
        for index, meaning in meanings.items():
            if meaning not in (IGNORE, headings.meaning(cell_at(header, index))):
                raise Invalid("second_header", row=row.number)
        return True

    def read(self, number: int, cells: list[str]) -> Row:
        row, typed = Row(number, cells), dict(self._values)
        if self._is_our_export:
            row.exported_as = cell_at(cells, self._of_id)
        for column in self._used:
            if not (cell := cell_at(cells, column.index)):
                continue
            meaning = column.meaning
            if meaning in _AMOUNTS and (number, column.index) in self._sheet.merged:
                cell = cells[column.index] = Flawed(cell, "merged_amount")
            if meaning == "ship_to" and goods.is_rounded(cell.strip()):  # A phone number.
                cell = Flawed(cell, "rounded_by_spreadsheet")
            if isinstance(cell, Flawed) and not cell.suits(meaning):
                row.problems.append(cell.problem(column.fills[0]))
            elif meaning in (COLOR_SIZE, SIZE_COLOR):
                try:
                    typed["color"], typed["size"] = variants.split(cell, meaning == SIZE_COLOR)
                except Invalid as refusal:
                    row.problems.append(refusal.as_problem("color"))
            elif meaning == "ship_to" and "ship_to" in typed:
                typed["ship_to"] += f" {cell}"
            elif meaning in ("goods", "reference") and not self._is_our_export:
                typed[meaning] = id_[1] if (id_ := _ID_AS_FLOAT.fullmatch(cell)) else cell
            else:
                typed[column.fills[0]] = cell
        try:
            draft = fields.parse_draft(typed)
            draft = _multiplied(draft) if self._per_unit else draft
        except Invalid as refusal:
            explained = bool(row.problems)
            row.problems += (
                _with_value(problem, typed)
                for problem in refusal.problems
                if not (explained and problem.code == "nothing_named")
            )
        else:
            row.draft = None if row.problems else draft
        return row

    def is_sum_of(self, last: Row, others: list[Row]) -> bool:
        """A row of totals need not say that it is one."""
        filled = {c.meaning: cell for c in self._used if (cell := cell_at(last.cells, c.index))}
        drafts = [row.draft for row in others if row.draft]
        if not filled.keys() <= {*_AMOUNTS}:
            return False
        try:
            return any(
                fields.RULES[name](filled[name]) == sum(getattr(d, name) or 0 for d in drafts)
                for name in filled.keys() - {UNIT_CAP}
            )
        except Invalid:
            return False


def _with_value(problem: Problem, typed: Mapping[str, str]) -> Problem:
    facts = {"value": typed.get(problem.field or "", "")[:60], **problem.facts}
    return Problem(problem.code, facts, problem.field)


def _multiplied(draft: Draft) -> Draft:
    """A price for one is no cap on the total, so without a quantity the cap stays blank."""
    total = (draft.total_price_cap or 0) * (draft.quantity or 0)
    if total > money.MOST:
        problem = Problem("number_too_large", {"limit": money.show(money.MOST)}, "total_price_cap")
        raise Invalid("invalid_fields", [problem])
    return draft._replace(total_price_cap=total or None)
