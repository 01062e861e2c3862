"""What the user has decided about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

BLANK_REFERENCES = ("above", "none")
GIVEN_FIELDS = ("color", "size", "quantity", "total_price_cap", "ship_to", "note")
HIDDEN_ROWS = ("include", "skip")


@dataclass(frozen=True)
class Choices:
    sheet: str = ""
    # A heading, or @ and a column's letter → what the column means.
    columns: Mapping[str, str] = field(default_factory=dict)
    # A field that has no column → its value for every row, as typed.
    values: Mapping[str, str] = field(default_factory=dict)
    blank_references: str = ""
    hidden_rows: str = ""
    again: bool = False
