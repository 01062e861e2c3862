"""What happens when time runs out. There is no timer: each request asks whether anything is due.

Buyers' operations check deadlines for themselves, so no rule depends on this having run.
"""

from contextlib import suppress

from models import clock, database
from models.access.actors import system
from models.access.writing import Write, write
from models.buying import authorizations
from models.buying.tables import AuthorizationStatus
from models.errors import Unavailable
from models.tasks import store, tasks
from models.tasks.states import CLAIMED, SUBMITTING

# Each write takes so many at most, so that a large backlog holds nobody else up.
_AT_ONCE = 2000
_EXPIRED = "FROM task_authorization WHERE status = 'ACTIVE' AND expires_at <= ?"
_OVERDUE = "FROM attempt WHERE outcome IS NULL AND deadline <= ?"
_PROBE = f"SELECT project_id {_EXPIRED} UNION ALL SELECT project_id {_OVERDUE} LIMIT 1"


def settle_due(*, wait: bool = True) -> None:
    """Left for the next request if it cannot be written, so that reading goes on."""
    now = clock.now()
    with suppress(Unavailable):
        while (project_id := database.value(_PROBE, now, now)) is not None:
            with database.locked(wait=wait), write(system(project_id), None) as tx:
                _expire_authorizations(tx, now)
                _end_overdue_attempts(tx, now)


def _due(tx: Write, source: str, now: clock.Instant) -> list[tasks.Task]:
    # "+ 0" keeps the planner on the deadline index, which holds only what is open.
    sql = f"SELECT task_row {source} AND project_id + 0 = ? LIMIT {_AT_ONCE}"
    return tasks.by_rows([row for (row,) in database.rows(sql, now, tx.project_id)])


def _expire_authorizations(tx: Write, now: clock.Instant) -> None:
    authorizations.withdraw(
        tx, "task.expired", _due(tx, _EXPIRED, now), AuthorizationStatus.EXPIRED, reason="expired"
    )


def _end_overdue_attempts(tx: Write, now: clock.Instant) -> None:
    overdue = _due(tx, _OVERDUE, now)
    unfenced = [task for task in overdue if task.status == CLAIMED]
    authorizations.end_attempts([task.id for task in unfenced], "lapsed")
    store.move(tx, "task.lease_lapsed", unfenced)

    authorizations.end_attempts([task.id for task in overdue if task.status != CLAIMED], "silent")
    submitting = [task for task in overdue if task.status == SUBMITTING]
    store.move(tx, "task.outcome_unknown", submitting, reason="silent")
