"""The states of a task, and the one table of what may change them."""

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    DRAFT = "DRAFT"
    PENDING = "PENDING"
    CLAIMED = "CLAIMED"
    SUBMITTING = "SUBMITTING"
    NEEDS_REVIEW = "NEEDS_REVIEW"
    ORDERED = "ORDERED"
    PAID = "PAID"
    FAILED = "FAILED"
    CANCELED = "CANCELED"


DRAFT, PENDING, CLAIMED, SUBMITTING, NEEDS_REVIEW, ORDERED, PAID, FAILED, CANCELED = Status

IN_TIME = (DRAFT, PENDING, CLAIMED)  # No buyer has had permission to submit it.
ABANDONED = (CANCELED, FAILED)
FINISHED = (PAID, FAILED, CANCELED)
_BOUGHT = (SUBMITTING, NEEDS_REVIEW, ORDERED, PAID)


class Transition(NamedTuple):
    sources: tuple[Status, ...]
    target: Status | None  # None leaves the status as it is.


# Keyed by the action that the audit log records.
TRANSITIONS = {
    "task.edited": Transition((DRAFT,), None),
    "task.refreshed": Transition((PENDING, CLAIMED, *_BOUGHT), None),
    "task.canceled": Transition((DRAFT,), CANCELED),
    "task.uncanceled": Transition((CANCELED,), DRAFT),
    "task.passed_on": Transition(_BOUGHT, None),
    "task.authorized": Transition((DRAFT,), PENDING),
    "task.expired": Transition((PENDING, CLAIMED), DRAFT),
    "task.revoked": Transition((PENDING, CLAIMED), DRAFT),
    "task.claimed": Transition((PENDING,), CLAIMED),
    "task.put_back": Transition((CLAIMED,), PENDING),
    "task.lease_lapsed": Transition((CLAIMED,), PENDING),
    "task.not_bought": Transition((CLAIMED,), DRAFT),
    "task.fenced": Transition((CLAIMED,), SUBMITTING),
    "task.outcome_unknown": Transition((SUBMITTING,), NEEDS_REVIEW),
    "task.reported_late": Transition(tuple(Status), None),
    "task.ordered": Transition((SUBMITTING, NEEDS_REVIEW), ORDERED),
    "task.not_ordered": Transition((NEEDS_REVIEW,), FAILED),
    "task.paid": Transition((ORDERED, FAILED), PAID),
    "task.order_lapsed": Transition((ORDERED, PAID), FAILED),
    "task.refunded": Transition((ORDERED, PAID), FAILED),
    "task.order_reopened": Transition((PAID, FAILED), ORDERED),
    "task.order_changed": Transition((NEEDS_REVIEW, ORDERED, PAID, FAILED), None),
    "task.erased": Transition(FINISHED, None),
    # An order may exist that nobody expected.
    "task.unexpected_order": Transition(tuple(Status), NEEDS_REVIEW),
    "task.restored": Transition((PENDING, CLAIMED, SUBMITTING), NEEDS_REVIEW),
}
