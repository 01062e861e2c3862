"""What the rows of a file do, from the preview to the report."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from models.access.writing import Write
from models.errors import Problem
from models.money import Fen
from models.tasks.fields import Draft


class Effect(NamedTuple):
    """What one row does. The reasons are kept with the import, so they must hold no address."""

    row: int
    name: str  # Worded by the label "effect.NAME".
    reasons: Sequence[Problem] = ()
    task_id: str = ""  # The task that it concerns.
    draft: Draft | None = None  # The one that it makes, which its source may have filled in.
    may_repeat: bool = False  # Whether to offer "Buy again".


class Report(NamedTuple):
    effects: Sequence[Effect]
    drafts: int = 0  # How many are made, and the sum of their caps.
    total_price_cap: Fen = 0
    unknown_products: bool = False


class Decision(NamedTuple):
    """Made without the write lock, so this is the place for slow work."""

    expected: Report
    # Given the import's number. It holds the lock, so it must check again what may have changed.
    apply: Callable[[Write, int], Report]
    prepare: Callable[[], None] = lambda: None  # Slow work that a preview does not need.
