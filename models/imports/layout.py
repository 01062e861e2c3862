"""The columns of a table, and what each means."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

from models.imports import headings
from models.imports.headings import IGNORE, QUESTIONS
from models.imports.kind import Kind
from models.sheets.output import column_letter
from models.sheets.sheet import Sheet, cell_at

NOTHING = frozenset(("", "null", "NULL", "-", "--", "—"))  # As exports write a blank.
_SAMPLES = 40


@dataclass
class Column:
    index: int
    heading: str
    samples: list[str]  # The first of its different values.
    link: str  # The first that is under a cell, whose text may only say "open".
    meaning: str = IGNORE  # While the user has not said, it may be the code of a question.
    answered: bool = False  # The user has said so, now or before.

    @cached_property
    def plain(self) -> str:
        return headings.plain(self.heading)

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def name(self) -> str:
        return f"{self.letter} ({self.heading})" if self.heading else self.letter

    @property
    def example(self) -> str:
        return self.samples[0][:80] if self.samples else ""

    @property
    def is_read(self) -> bool:
        return self.meaning not in headings.NOT_MEANINGS

    @property
    def is_open(self) -> bool:
        return self.meaning in QUESTIONS


@dataclass
class Layout:
    kind: Kind
    header: int  # The header's row number, or 0 if the sheet has none.
    columns: list[Column]
    remembered: bool = False

    @property
    def unanswered(self) -> list[Column]:
        return [column for column in self.columns if not column.answered]

    def meaning(self, *names: str) -> list[Column]:
        return [column for column in self.columns if column.meaning in names]

    def filling(self, field: str) -> list[Column]:
        return [column for column in self.columns if field in self.kind.fills(column.meaning)]

    def lacks(self, field: str) -> bool:
        """No column gives the field, and none that is still being asked about might."""
        asked = any(field in QUESTIONS.get(column.meaning, ()) for column in self.columns)
        return not (asked or self.filling(field))

    @cached_property
    def is_our_export(self) -> bool:
        return is_our_export(self.columns)


def is_our_export(columns: list[Column]) -> bool:
    return {"task_id", "version", "reference"} <= {column.heading for column in columns}


def columns_of(sheet: Sheet, header: int, names: list[str]) -> list[Column]:
    """Those that have a heading or a value."""
    body = (cells for number, cells in sheet.rows.items() if number > header)
    down = list(zip_longest(*body, fillvalue=""))
    links = {at: link for (row, at), link in reversed(sheet.links.items()) if row > header}
    found = []
    for index in range(max(len(names), len(down))):
        heading = " ".join(cell_at(names, index)[:100].split())
        cells = dict.fromkeys(down[index]) if index < len(down) else {}
        values = (value[:500] for cell in cells if (value := cell.strip()) not in NOTHING)
        samples = list(islice(values, _SAMPLES))
        if heading or samples:
            found.append(Column(index, heading, samples, links.get(index, "")))
    return found
