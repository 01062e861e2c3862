"""What a task says about a customer. Viewers see none of it, and erasing removes it."""

from typing import Any

from models.tasks.tasks import Task

FIELDS = ("ship_to", "note")  # A note often holds a phone number.
# With these, `reason_text` is what a buyer typed, which may name the customer too.
_BUYERS_REASONS = ("not_bought", "failed", "unknown", "late_report", "not_ordered")


def blanks(task: Task) -> dict[str, Any]:
    """The columns that leave a task with nothing of its customer."""
    typed_by_buyer = ("reason_text",) if task.reason in _BUYERS_REASONS else ()
    return dict.fromkeys(FIELDS + typed_by_buyer, "")


def screened(task: Task) -> Task:
    return task._replace(**blanks(task))
