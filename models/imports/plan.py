"""What a file says: the same for a preview, a dry run and the real thing."""

from dataclasses import dataclass, field
from functools import cached_property

from models.access.writing import digest
from models.errors import Problem
from models.imports import columns
from models.imports.choices import Choices
from models.imports.kinds import Kind
from models.imports.layout import Layout
from models.imports.row_stores import RowStores
from models.imports.rows import Row
from models.imports.splits import Split
from models.imports.statuses import Status
from models.sheets.sheet import Book, Sheet


@dataclass
class Plan:
    book: Book
    sheet: Sheet
    layout: Layout
    choices: Choices
    rows: list[Row] = field(default_factory=list)
    left_out: list[Row] = field(default_factory=list)  # By the user.
    passed_over: list[int] = field(default_factory=list)  # Totals, repeated headers and the like.
    questions: list[Problem] = field(default_factory=list)  # Each one blocks the import.
    notices: list[Problem] = field(default_factory=list)  # These do not.
    statuses: list[Status] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)
    stores: RowStores = field(default_factory=RowStores)
    hidden: list[int] = field(default_factory=list)
    blank_references: list[int] = field(default_factory=list)
    # The rows of each order whose amounts were shared among them.
    sharing: list[list[int]] = field(default_factory=list)
    amounts_are: str = ""  # What a column that means `sale_amount` was found to hold.

    @property
    def kind(self) -> Kind:
        return self.layout.kind

    @property
    def valid(self) -> list[Row]:
        return [row for row in self.rows if row.value is not None]

    @property
    def invalid(self) -> list[Row]:
        return [row for row in self.rows if row.problems]

    @property
    def proposals(self) -> list[Problem]:
        """They block the import too, until they are accepted. The rows are read by them."""
        asked = (each for each in self.layout.columns if each.question and not each.is_open)
        return list(map(columns.question, asked))

    @property
    def answers(self) -> dict[str, str]:
        """Those to remember."""
        statuses = {status.key: status.action for status in self.statuses if status.answered}
        return statuses | {split.key: split.chosen for split in self.splits}

    @cached_property
    def key(self) -> int:
        """The same whenever the same rows come again."""
        return int(digest([row.cells for row in self.rows])[:15], 16)

    @property
    def digest(self) -> str:
        """Changes if the rows are read in another way. A tick beside a row needs no second look."""
        choices = self.choices
        where = [self.book.encoding, self.sheet.name, self.layout.header, choices.hidden_rows]
        meanings = [self.kind.name, *(column.meaning for column in self.layout.columns)]
        statuses = {status.key: status.action for status in self.statuses}
        for_all = [choices.values, choices.blank_references, choices.again, self.stores.used]
        return digest([where, meanings, statuses, self.splits, for_all, [*choices.brought_back]])
