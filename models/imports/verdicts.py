"""What one row of sales or of a purchase list does, as the preview says it."""

from enum import StrEnum
from typing import Any, NamedTuple

from models.buying import stopping
from models.errors import Problem
from models.imports.offers import Offer
from models.tasks import fields
from models.tasks.fields import Draft
from models.tasks.sales import Known
from models.tasks.states import DRAFT
from models.tasks.tasks import Task


class Finding(StrEnum):
    """In the order in which they need a person's attention."""

    STOPPED = "stopped"
    CHANGED = "changed"
    HELD = "held"
    DIFFERS = "differs"
    NEW = "new"
    FILLED = "filled"
    KNOWN = "known"
    NOT_TO_BUY = "not_to_buy"


class Verdict(NamedTuple):
    row: int
    finding: Finding
    draft: Draft  # As it would be stored, if the row makes a task.
    why: Problem | None = None  # It holds no address.
    task_id: str = ""  # The earlier task that it is, or may be.
    may_repeat: bool = False  # Someone may choose to buy it again.

    @property
    def makes_a_task(self) -> bool:
        return self.finding in (Finding.NEW, Finding.HELD)

    def obstacles(self) -> list[Problem]:
        return fields.obstacles(self.draft) if self.makes_a_task else []


def stage(task: Task) -> str:
    if stopping.is_in_time(task):
        return "draft" if task.status == DRAFT else "authorized"
    return "late"


def facts_of(sale: Known) -> dict[str, Any]:
    return {"task": sale.task.task_id, "task_status": sale.task.status}


def about(offer: Offer, finding: Finding, code: str, sale: Known, **facts: Any) -> Verdict:
    return Verdict(
        offer.row, finding, offer.draft, Problem(code, facts_of(sale) | facts), sale.task.task_id
    )
