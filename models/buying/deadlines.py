"""What happens when time runs out. There is no timer: each request asks whether anything is due.

Buyers' operations check deadlines for themselves, so no rule depends on this having run.
"""

from contextlib import suppress

from peewee import Expression

from models import clock, database
from models.access.actors import system
from models.access.writing import Write, write
from models.buying.tables import Attempt, Authorization, AuthorizationStatus
from models.errors import Unavailable
from models.sales import following
from models.tasks import authorizations, store, tasks
from models.tasks.states import CLAIMED, SUBMITTING

# Each write takes so many at most, so that a large backlog holds nobody else up.
_AT_ONCE = 2000
# Plain SQL, as it runs before every request.
_PROBE = """SELECT project_id FROM task_authorization WHERE status = 'ACTIVE' AND expires_at <= ?
            UNION ALL SELECT project_id FROM attempt WHERE outcome IS NULL AND deadline <= ?
            LIMIT 1"""


def settle_due(*, wait: bool = True) -> None:
    """Left for the next request if it cannot be written, so that reading goes on."""
    now = clock.now()
    with suppress(Unavailable):
        while (project_id := database.value(_PROBE, now, now)) is not None:
            with database.locked(wait=wait), write(system(project_id), None) as tx:
                _expire_authorizations(tx, now)
                _end_overdue_attempts(tx, now)


def _due(tx: Write, table: type[Authorization | Attempt], due: Expression) -> list[tasks.Task]:
    # "+ 0" keeps the planner on the deadline index, which holds only what is open.
    found = table.select(table.task).where(due, table.project + 0 == tx.project_id)
    return tasks.by_rows([each.task_row for each in found.limit(_AT_ONCE)])


def _expire_authorizations(tx: Write, now: clock.Instant) -> None:
    active = Authorization.status == AuthorizationStatus.ACTIVE
    expired = _due(tx, Authorization, active & (Authorization.expires_at <= now))
    following.withdraw(tx, "task.expired", expired, AuthorizationStatus.EXPIRED, reason="expired")


def _end_overdue_attempts(tx: Write, now: clock.Instant) -> None:
    overdue = _due(tx, Attempt, Attempt.outcome.is_null() & (Attempt.deadline <= now))
    unfenced = [task for task in overdue if task.status == CLAIMED]
    authorizations.end_attempts([task.id for task in unfenced], "lapsed")
    store.move(tx, "task.lease_lapsed", unfenced)

    authorizations.end_attempts([task.id for task in overdue if task.status != CLAIMED], "silent")
    submitting = [task for task in overdue if task.status == SUBMITTING]
    store.move(tx, "task.outcome_unknown", submitting, reason="silent")
