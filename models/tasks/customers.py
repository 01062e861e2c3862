"""What a task says about a customer, and who may see it.

The rule is applied where tasks are read rather than where they are shown, so that no page,
export or search has to remember it.
"""

from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from models.access.actors import Actor, Role

if TYPE_CHECKING:
    from models.tasks.tasks import Task

FIELDS = ("ship_to", "note")  # A note often holds a phone number.
# With these, `reason_text` is what a buyer typed, which may name the customer too.
_BUYERS_REASONS = ("not_bought", "failed", "unknown", "late_report", "not_ordered")

_hidden = ContextVar("hidden", default=False)


def show_to(actor: Actor | None) -> None:
    """Say for whom this thread reads tasks from now on. None is for buygate's own work."""
    _hidden.set(actor is not None and actor.role is Role.VIEWER)


def hidden() -> bool:
    return _hidden.get()


def blanks(task: "Task") -> dict[str, Any]:
    """The columns that leave a task with nothing of its customer."""
    typed_by_buyer = ("reason_text",) if task.reason in _BUYERS_REASONS else ()
    return dict.fromkeys(FIELDS + typed_by_buyer, "")


def screened(found: list["Task"]) -> list["Task"]:
    return [task._replace(**blanks(task)) for task in found] if hidden() else found
