"""A row of sales or of a purchase list, once it has been read."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from models import clock
from models.tasks import sales
from models.tasks.fields import Draft
from models.tasks.sales import Sold
from models.tasks.wordings import Wording

# An unpaid order is skipped too, but it never stops a task: that row is from an older file.
BUY, SKIP, UNPAID, CANCEL = "buy", "skip", "unpaid", "cancel"


class Exported(NamedTuple):
    """What a row of our own export says of its task."""

    task_id: str
    status: str = ""
    created_at: clock.Instant | None = None
    version: int | None = None


@dataclass(frozen=True, eq=False)
class Offer:
    """In sales, the draft has the quantity sold, and whatever the shop added about the supplier."""

    row: int
    draft: Draft
    sold: Sold = field(default_factory=Sold)
    status: str = BUY
    exported: Exported | None = None
    given: Collection[str] = ()  # The fields that were filled in for the whole file.

    @cached_property
    def wording(self) -> Wording:
        """Without the values that were given, since the file may come again without them."""
        blanks = {name: Draft._field_defaults[name] for name in self.given if name in Draft._fields}
        return sales.wording(self.draft._replace(**blanks) if blanks else self.draft, self.sold)

    @cached_property
    def keys(self) -> list[int]:
        as_given = sales.wording(self.draft, self.sold).own_keys() if self.given else []
        return self.wording.own_keys() + as_given

    @cached_property
    def keys_to_look_up(self) -> list[int]:
        by_reference = self.keys[:1] if self.wording.reference else []
        return by_reference + self.wording.keys_without_reference()
