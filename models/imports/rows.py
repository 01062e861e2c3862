"""From the cells of a row to its text by meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from models.errors import Invalid, Problem
from models.imports import footers, signs
from models.imports.kinds import TIMES
from models.imports.layout import NOTHING, Column, Layout
from models.imports.profiles import PARTS_OF_ADDRESS
from models.sheets.sheet import Flawed, Sheet, cell_at
from models.tasks import goods

# Meanings that several columns can share, and what comes between their cells.
JOINED = {
    **dict.fromkeys(("note", "changed_at", "fee", "amount_added", "amount_deducted"), "\n"),
    "ship_to": "\0",  # Until the parts have been compared.
    "sold_variant": ";",
}
LINK_OF_TITLE = "link_of_title"  # Typed beside the title, for a kind that has a use for it.

_IDS = ("goods", "reference", "line", "listing", "order_number", "tracking_number")
_ID_AS_FLOAT = re.compile(r"^([0-9]{4,15})\.0+$")
_MARKED_AS_TEXT = re.compile(r"'[0-9][0-9-]*")
_PROVINCE = re.compile(r"\w{2,7}(?:省|市|自治区)")


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]
    typed: dict[str, str] = field(default_factory=dict)  # By meaning, without the blank ones.
    status: str = ""  # What its status columns ask for, if it has any.
    actions: frozenset[tuple[str, str]] = frozenset()  # What each of them asks for, by meaning.
    value: Any = None  # What its kind has read, unless it has problems.
    problems: list[Problem] = field(default_factory=list)
    skipped: Problem | None = None  # Why it is passed over, though it is a row.

    def refuse(self, problem: Problem) -> None:
        """For a fault that makes all its cells suspect."""
        self.typed, self.value, self.problems = {}, None, [problem]

    def take(self, read: Callable[["Row"], Any]) -> None:
        """Keep the value that is read from it, or else what is wrong with its cells."""
        try:
            value = read(self)
        except Invalid as refusal:
            self.reject(refusal.problems)
        else:
            self.value = None if self.problems else value

    def reject(self, problems: Sequence[Problem]) -> None:
        """A cell that could not be read is not blank as well."""
        flawed = {problem.field for problem in self.problems}
        for each in problems:
            if not (each.field in flawed or (flawed and each.code == "nothing_named")):
                facts = {"value": self.typed.get(each.field or "", "")[:60], **each.facts}
                self.problems.append(Problem(each.code, facts, each.field))


class Reader:
    def __init__(self, sheet: Sheet, layout: Layout) -> None:
        self._sheet, self._kind, self._exact = sheet, layout.kind, layout.profile.exact
        read = sorted((column for column in layout.columns if column.is_read), key=_place)
        self._meanings = [(column.index, column.meaning) for column in read]
        self._alternatives = _alternatives(read)
        self._marketplaces = {c.index: name for c in read if (name := _marketplace_of(c))}

    def fill(self, row: Row) -> None:
        cells, typed, width = row.cells, row.typed, len(row.cells)
        may_be_marked = self._sheet.merged or self._sheet.links
        for index, meaning in self._current(cells) if self._alternatives else self._meanings:
            if index >= width:
                continue
            cell = self._as_marked(row, index, meaning) if may_be_marked else cells[index]
            text = cell.strip()
            if meaning == "ship_to" and "+" in text and goods.is_rounded(text):  # A phone number.
                cell = Flawed(cell, "rounded_by_spreadsheet")
            if isinstance(cell, Flawed) and not suits(cell, meaning):
                row.problems.append(cell.problem(self._kind.fills(meaning)[0]))
            elif text in NOTHING and not (text and self._keeps(meaning, text)):
                continue
            elif meaning not in typed:
                is_float = "." in text and meaning in _IDS and not self._exact
                typed[meaning] = _ID_AS_FLOAT.sub(r"\1", text) if is_float else text
            elif meaning in JOINED:
                typed[meaning] += JOINED[meaning] + text
            else:  # Of an id and a link for the same goods, the link also names the marketplace.
                typed[meaning] = max(typed[meaning], text, key=len)
        if "ship_to" in typed:
            typed["ship_to"] = _address(typed["ship_to"].split(JOINED["ship_to"]))
        for index, marketplace in self._marketplaces.items():
            if cell_at(cells, index).strip() not in NOTHING:
                typed.setdefault("marketplace", marketplace)

    def _as_marked(self, row: Row, index: int, meaning: str) -> str:
        """The cell's text, corrected by what else the sheet says about the cell."""
        place, cell = (row.number, index), row.cells[index]
        if meaning in footers.AMOUNTS and place in self._sheet.merged:
            row.cells[index] = Flawed(cell, "merged_amount")
        elif link := self._sheet.links.get(place):
            if meaning == "goods" and not goods_in(cell):
                row.cells[index] = link
            elif meaning == "title" and goods_in(link).isdigit():
                row.typed[LINK_OF_TITLE] = link
        return row.cells[index]

    def _keeps(self, meaning: str, blank: str) -> bool:
        return self._exact or (meaning in ("color", "size") and blank.lower() != "null")

    def _current(self, cells: list[str]) -> list[tuple[int, str]]:
        outdated = []
        for indexes in self._alternatives:
            outdated += [at for at in indexes if cell_at(cells, at).strip() not in NOTHING][1:]
        return [each for each in self._meanings if each[0] not in outdated]


def suits(cell: Flawed, meaning: str) -> bool:
    """A date is a fair note. As a size it was once 3-4."""
    return meaning in TIMES or (cell.code == "date_cell" and meaning == "note")


def goods_in(cell: str) -> str:
    """The id or the short link, or "" if the cell has neither."""
    try:
        found = goods.Goods() if isinstance(cell, Flawed) else goods.parse(cell)
    except Invalid:
        return ""
    return found.goods_id or found.goods_url


def _place(column: Column) -> tuple[int, int]:
    if column.meaning != "ship_to":
        return 0, column.index
    part = signs.part_of_address(column)
    as_listed = column.entry.slot if column.entry and part in ("name", "address") else None
    return PARTS_OF_ADDRESS.index(part), column.index if as_listed is None else as_listed


def _alternatives(columns: Sequence[Column]) -> list[list[int]]:
    """Groups of columns of which each row's first filled one is read, as a changed address is."""
    places = sorted(
        (entry.slot, entry.rank, column.index)
        for column in columns
        if (entry := column.entry) and entry.meaning == column.meaning and entry.rank >= 0
    )
    groups = ([*same] for _, same in groupby(places, key=lambda place: place[0]))
    return [[at for *_, at in same] for same in groups if same[0][1] != same[-1][1]]


def _marketplace_of(column: Column) -> str:
    """A bare id under 1688链接 is of 1688."""
    for code, each in goods.MARKETPLACES.items() if column.meaning == "goods" else ():
        if any(name in column.simple for name in (code, *each.names)):
            return code
    return ""


def _address(parts: list[str]) -> str:
    """Some exports repeat the region in front of the street."""
    *before, street = (p[1:] if parts[1:] and _MARKED_AS_TEXT.fullmatch(p) else p for p in parts)
    if any(street.startswith(part) and _PROVINCE.fullmatch(part) for part in before):
        before = [part for at, part in enumerate(before) if not _is_region(before, at, street)]
    return " ".join([*before, street])


def _is_region(before: list[str], at: int, street: str) -> bool:
    return before[at] in street and any(map(street.startswith, before[: at + 1]))
