"""Twins: two tasks for the same reference, goods, colour and size would buy one thing twice."""

from collections.abc import Mapping

from models.access.writing import Write
from models.errors import Conflict, Problem
from models.purchases import grants, store, tasks
from models.purchases.fields import Draft
from models.purchases.states import ABANDONED, CLAIMED, DRAFT, PENDING, Grant
from models.purchases.tasks import Task


def living(project_id: int, draft: Draft, task_id: str = "") -> list[Task]:
    """The twins of a draft that are neither canceled nor failed, besides the task itself."""
    if not draft.can_have_twin:
        return []
    same = tasks.having("match_key", [draft.match_key], project_id)
    return [task for task in same if task.status not in ABANDONED and task.task_id != task_id]


def refuse(project_id: int, drafts: Mapping[str, Draft]) -> None:
    """Refuse drafts that have a twin, stored or among them. A new draft's key is empty."""
    problems = []
    seen: dict[str | None, str] = {}
    for task_id, draft in drafts.items():
        others = [task.task_id for task in living(project_id, draft, task_id)]
        if draft.can_have_twin and seen.setdefault(draft.match_key, task_id) != task_id:
            others.append(seen[draft.match_key])
        if others:
            problems.append(Problem("twin", {"twin": others[0]}, "reference", task_id or None))
    if problems:
        raise Conflict("twin_exists", problems)


def hold(tx: Write, task: Task, ordered: Draft) -> None:
    """These goods were ordered under a task, so nobody may go on to buy them under a twin."""
    held = {"held": True, **tasks.because("twin_ordered", task.task_id)}
    for twin in living(task.project_id, ordered, task.task_id):
        if twin.status == DRAFT and not twin.held:
            store.move(tx, "task.held", [twin], **held)
        elif twin.status in (PENDING, CLAIMED):
            grants.withdraw(tx, "task.revoked", [twin], Grant.REVOKED, **held)


def revival(task: Task) -> dict[str, bool]:
    """The column that lets an abandoned task return beside a twin: an order is a fact."""
    if task.status not in ABANDONED:
        return {}
    return {"twin_allowed": bool(living(task.project_id, task.draft, task.task_id))}
