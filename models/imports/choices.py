"""What the user has decided about a file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

BLANK_REFERENCES = ("above", "none")
HIDDEN_ROWS = ("include", "skip")


@dataclass(frozen=True)
class Choices:
    kind: str = ""
    encoding: str = ""
    sheet: str = ""
    header_row: int | None = None  # 0 says that there are no headings.
    # A heading, or @ and a column's letter → what the column means.
    columns: Mapping[str, str] = field(default_factory=dict)
    accept: bool = False  # Take what is proposed for the other columns.
    # A status value, or MEANING:VALUE for that of one column → what it asks for.
    statuses: Mapping[str, str] = field(default_factory=dict)
    # A field that has no column → its value for every row, as typed.
    values: Mapping[str, str] = field(default_factory=dict)
    # A variant → its colour and its size, as COLOUR|SIZE.
    splits: Mapping[str, str] = field(default_factory=dict)
    store: str = ""  # That of every row: a name, or # and a number.
    blank_references: str = ""
    hidden_rows: str = ""
    left_out: Collection[int] = ()
    brought_back: Collection[int] = ()  # Rows that would be passed over.
    again_rows: Collection[int] = ()
    again: bool = False  # For every row that may be bought again.
