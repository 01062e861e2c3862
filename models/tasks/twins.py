"""Twins: two tasks for the same reference, goods, colour and size would buy one thing twice."""

from collections.abc import Mapping

from models.errors import Conflict, Problem
from models.tasks import tasks
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED
from models.tasks.tasks import Task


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


def revival(task: Task) -> dict[str, bool]:
    """The column that lets an abandoned task return beside a twin: an order is a fact."""
    if task.status not in ABANDONED:
        return {}
    return {"twin_allowed": bool(living(task.project_id, task.draft, task.task_id))}
