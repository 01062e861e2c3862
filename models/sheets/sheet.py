"""A sheet as text, whatever kind of file it came from."""

from dataclasses import dataclass, field
from typing import Self

from models.errors import Problem, TooLarge
from models.sheets import limits

EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.


class Flawed(str):
    """The text of a cell that cannot be trusted, with the code that says why."""

    code: str

    def __new__(cls, text: str, code: str) -> Self:
        cell = super().__new__(cls, text)
        cell.code = code
        return cell

    def suits(self, meaning: str) -> bool:
        """A date is a fair note. As a size it was once 3-4."""
        return self.code == "date_cell" and meaning == "note"

    def problem(self, field_name: str) -> Problem:
        return Problem(self.code, {"value": self[:60]}, field_name)


@dataclass
class Sheet:
    name: str = ""
    names: list[str] = field(default_factory=list)  # Of all the workbook's visible sheets.
    encoding: str = ""  # Only a text file has one.
    # Keyed by the number that a spreadsheet shows. Empty rows are left out.
    rows: dict[int, list[str]] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    merged: set[tuple[int, int]] = field(default_factory=set)  # (row, column) of shared values.
    _cells: int = 0
    _text: int = 0

    def add(self, number: int, cells: list[str]) -> None:
        self.spend(min(len(cells), limits.COLUMNS), sum(map(len, cells)))
        if not any(map(str.strip, cells)):
            return
        if any(cells[limits.COLUMNS :]):
            raise TooLarge("too_many_columns", row=number, limit=limits.COLUMNS)
        self.rows[number] = cells[: limits.COLUMNS]
        if len(self.rows) > limits.ROWS + 2 * limits.TOP_ROWS:
            raise TooLarge("too_many_rows", limit=limits.ROWS)

    def spend(self, cells: int, characters: int = 0) -> None:
        """Count work against the limits, before it is done."""
        self._cells += cells
        self._text += characters
        if self._cells > limits.CELLS or self._text > limits.CELL_TEXT:
            raise TooLarge("too_much_content")


def cell_at(cells: list[str], column: int) -> str:
    """The cell, or "" if it is blank or past the end of its row."""
    return cells[column] if column < len(cells) and not cells[column].isspace() else ""
