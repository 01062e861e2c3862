"""Stopping the twins of a task that turns out to have been ordered."""

from models.access.writing import Write
from models.buying import authorizations
from models.buying.tables import AuthorizationStatus
from models.tasks import store, tasks, twins
from models.tasks.fields import Draft
from models.tasks.states import CLAIMED, DRAFT, PENDING
from models.tasks.tasks import Task


def hold_twins(tx: Write, task: Task, ordered: Draft) -> None:
    """These goods were ordered under a task, so nobody may go on to buy them under a twin."""
    held = {"held": True, **tasks.because("twin_ordered", task.task_id)}
    # The task may have been edited since, and another typed with the values that were ordered.
    other = twins.alike(tx.project_id, ordered, besides=task.sale_id)
    for twin in twins.living(task) + (other.sale.living if other else []):
        if twin.status == DRAFT and not twin.held:
            store.move(tx, "task.held", [twin], **held)
        elif twin.status in (PENDING, CLAIMED):
            authorizations.withdraw(tx, "task.revoked", [twin], AuthorizationStatus.REVOKED, **held)
