"""The columns of a table, and what each means."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

from models.imports import headings, profiles
from models.imports.headings import IGNORE
from models.imports.kinds import Kind
from models.imports.profiles import Entry, Profile
from models.sheets.output import column_letter
from models.sheets.sheet import Sheet, cell_at

NOTHING = frozenset(("", "null", "NULL", "-", "--", "—"))  # As exports write a blank.
_SAMPLES = 40


@dataclass(eq=False)
class Column:
    index: int
    heading: str
    cells: Sequence[str]
    link: str = ""  # The first that is under a cell, whose text may only say "open".
    meaning: str = IGNORE
    entry: Entry | None = None  # What the profile or the usual words say of its heading.
    answered: bool = False  # The user has given it its meaning, now or before.
    proven: bool = False  # Its cells leave no doubt of its meaning, which is then remembered.
    question: str = ""  # The code of what the user is asked. Its meaning is then a proposal.
    is_open: bool = False  # Nothing is proposed, since a wrong guess would cost money.

    @cached_property
    def forms(self) -> list[str]:
        return headings.forms(self.heading)

    @property
    def simple(self) -> str:
        return self.forms[0]

    @cached_property
    def values(self) -> Collection[str]:
        """Each of its different values."""
        found = dict.fromkeys(map(str.strip, self.cells))
        for blank in NOTHING:
            found.pop(blank, None)
        return found.keys()

    @cached_property
    def samples(self) -> list[str]:
        return [value[:500] for value in islice(self.values, _SAMPLES)]

    @property
    def example(self) -> str:
        return " · ".join(value[:80] for value in self.samples[:3])[:120]

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def name(self) -> str:
        return f"{self.letter} ({self.heading})" if self.heading else self.letter

    @property
    def is_read(self) -> bool:
        return self.meaning != IGNORE

    def ask(self, question: str, proposed: str | None) -> None:
        self.question, self.meaning, self.is_open = question, proposed or IGNORE, not proposed


@dataclass
class Layout:
    kind: Kind
    header: int  # The header's row number, or 0 if the sheet has none.
    columns: list[Column]
    profile: Profile = profiles.NONE
    remembered: bool = False  # A file with these headings has been imported before.

    @property
    def is_new(self) -> bool:
        return not (self.profile.name or self.remembered)

    @property
    def unanswered(self) -> list[Column]:
        return [column for column in self.columns if not column.answered]

    def meaning(self, *names: str) -> list[Column]:
        return [column for column in self.columns if column.meaning in names]

    def filling(self, field: str) -> list[Column]:
        return [column for column in self.columns if field in self.kind.fills(column.meaning)]


def columns_of(sheet: Sheet, header: int, names: list[str]) -> list[Column]:
    """Those that have a heading or a value."""
    body = (cells for number, cells in sheet.rows.items() if number > header)
    down = list(zip_longest(*body, fillvalue=""))
    links = {at: link for (row, at), link in reversed(sheet.links.items()) if row > header}
    found = (
        Column(
            index,
            " ".join(cell_at(names, index)[:100].split()),
            down[index] if index < len(down) else (),
            links.get(index, ""),
        )
        for index in range(max(len(names), len(down)))
    )
    return [column for column in found if column.heading or column.values]
