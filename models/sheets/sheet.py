"""A sheet as text, whatever kind of file it came from."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

from models import text
from models.errors import Problem, TooLarge
from models.sheets import limits

EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.

Place = tuple[int, int]  # The row's number as a spreadsheet shows it, and the column from 0.


class Flawed(str):
    """The text of a cell that cannot be trusted, with the code that says why."""

    code: str

    def __new__(cls, shown: str, code: str) -> Self:
        cell = super().__new__(cls, shown)
        cell.code = code
        return cell

    def problem(self, field_name: str) -> Problem:
        return Problem(self.code, {"value": self[:60]}, field_name)


@dataclass
class Sheet:
    name: str = ""
    # Keyed by the number that a spreadsheet shows. Empty rows are left out.
    rows: dict[int, list[str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: set[Place] = field(default_factory=set)  # Cells that share a value with other rows.
    links: dict[Place, str] = field(default_factory=dict)
    excess: Problem | None = None  # The limit that it is over. Only its top rows are then kept.
    _cells: int = field(default=0, compare=False)
    _text: int = field(default=0, compare=False)

    def require_whole(self) -> None:
        if self.excess:
            raise TooLarge(self.excess.code, **self.excess.facts)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Stop at a limit without refusing the file, since another sheet may be the one meant."""
        try:
            yield
        except TooLarge as refusal:
            self.excess = refusal.as_problem()
            self.rows = dict(islice(self.rows.items(), limits.TOP_ROWS))
        self.hidden_rows &= self.rows.keys()

    def add(self, number: int, cells: list[str]) -> None:
        joined = "".join(cells)
        self.spend(min(len(cells), limits.COLUMNS), len(joined))
        if not joined.strip():
            return
        if any(cells[limits.COLUMNS :]):
            raise TooLarge("too_many_columns", row=number, limit=limits.COLUMNS)
        self.rows[number] = cells[: limits.COLUMNS]
        if len(self.rows) > limits.ROWS + 2 * limits.TOP_ROWS:
            raise TooLarge("too_many_rows", limit=limits.ROWS)

    def spread(self, merges: Iterable[tuple[Place, int]]) -> None:
        """Give a cell's value to each row, down to the one numbered, that has any of its own."""
        numbers = list(self.rows)
        for (first, column), last in merges:
            value = cell_at(self.rows.get(first, []), column)
            spanned = numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]
            self.spend(len(spanned))
            for number in spanned if value and len(spanned) > 1 else ():
                cells = self.rows[number]
                self.spend(max(0, column - len(cells)), len(value))
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
                self.merged.add((number, column))
                if link := self.links.get((first, column)):
                    self.link((number, column), link)

    def link(self, place: Place, target: str) -> None:
        self.spend(1, len(target))
        self.links[place] = target

    def spend(self, cells: int, characters: int = 0) -> None:
        """Count work against the limits, before it is done."""
        self._cells += cells
        self._text += characters
        if self._cells > limits.CELLS or self._text > limits.CELL_TEXT:
            raise TooLarge("too_much_content")


@dataclass
class Book:
    sheets: list[Sheet]  # The visible ones. Text has one, with no name.
    encoding: str = ""  # Only text has one.
    guessed: bool = False  # The bytes would be valid in other encodings too.
    source: bytes = b""  # A text file's, so that it can be decoded in another way.


def cell_at(cells: list[str], column: int) -> str:
    """The cell, or "" if it is blank or past the end of its row."""
    return cells[column] if column < len(cells) and not cells[column].isspace() else ""


def to_json(sheets: Iterable[Sheet]) -> bytes:
    plain = [
        {
            "name": sheet.name,
            "rows": list(sheet.rows.items()),
            "flaws": [
                (number, column, cell.code)
                for number, cells in sheet.rows.items()
                if Flawed in map(type, cells)
                for column, cell in enumerate(cells)
                if isinstance(cell, Flawed)
            ],
            "hidden_rows": list(sheet.hidden_rows),
            "hidden_columns": list(sheet.hidden_columns),
            "merged": list(sheet.merged),
            "links": list(sheet.links.items()),
            "excess": sheet.excess and (sheet.excess.code, sheet.excess.facts),
        }
        for sheet in sheets
    ]
    return text.to_json(plain).encode(errors="surrogatepass")


def from_json(content: bytes) -> list[Sheet]:
    sheets = []
    for plain in json.loads(content):
        rows = dict(plain["rows"])
        for number, column, code in plain["flaws"]:
            rows[number][column] = Flawed(rows[number][column], code)
        sheet = Sheet(plain["name"], rows, {*plain["hidden_rows"]}, {*plain["hidden_columns"]})
        sheet.merged = {(number, column) for number, column in plain["merged"]}
        sheet.links = {(number, column): link for (number, column), link in plain["links"]}
        sheet.excess = plain["excess"] and Problem(*plain["excess"])
        sheets.append(sheet)
    return sheets
