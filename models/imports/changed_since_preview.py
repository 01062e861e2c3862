"""Whether a decision that was made before the write lock still stands."""

from collections.abc import Set
from typing import NamedTuple

from peewee import fn

from models.access import audit
from models.access.tables import AuditEvent
from models.tasks.tables import TaskChange, TaskRow

# These go on all day. At most they move a task along, and change nothing that a row is matched by.
_STEPS = (
    *("task.claimed", "task.put_back", "task.lease_lapsed", "task.fenced", "task.ordered"),
    *("task.outcome_unknown", "task.not_bought", "task.authorized", "task.expired"),
    *("task.revoked", "task.paid", "task.order_changed", "file.exported"),
    *("session.started", "session.ended", "session.failed", "session.blocked"),
)


class Moment(NamedTuple):
    last_event: int
    last_change: int

    @classmethod
    def now(cls) -> "Moment":
        last_change = TaskChange.select(fn.MAX(TaskChange.id)).scalar() or 0
        return cls(audit.last_event() or 0, last_change)

    def is_outdated(self, touched_sales: Set[int] = frozenset()) -> bool:
        """Deciding 20,000 rows anew would keep those very buyers waiting."""
        since = AuditEvent.select(AuditEvent.action).where(AuditEvent.id > self.last_event)
        if since.where(AuditEvent.action.not_in(_STEPS)).exists():
            return True
        moved = TaskRow.select(TaskRow.sale).join(TaskChange, on=TaskChange.task == TaskRow.id)
        later = moved.where(TaskChange.id > self.last_change)
        return not touched_sales.isdisjoint(later.scalars())
