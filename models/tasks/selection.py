"""Tasks that someone has ticked, each at the version that they saw."""

from collections import Counter
from collections.abc import Mapping, Sequence

from models.access import task_ids
from models.errors import Conflict, Malformed, Problem
from models.tasks import tasks
from models.tasks.states import DRAFT
from models.tasks.tasks import Task

MOST = 100
MOST_VERSION = 2**31 - 1

Selection = Mapping[str, int]  # Task id → expected version.


def of(pairs: Sequence[tuple[str, int]]) -> Selection:
    if not pairs:
        raise Malformed("nothing_selected")
    if len(pairs) > MOST:
        raise Malformed("too_many_selected", limit=MOST)
    if not all(task_ids.is_valid(id_) and 1 <= version <= MOST_VERSION for id_, version in pairs):
        raise Malformed("bad_selection")
    selection = dict(pairs)
    if len(selection) < len(pairs):
        repeated = [id_ for id_, times in Counter(id_ for id_, _ in pairs).items() if times > 1]
        raise Malformed("bad_selection", [Problem("repeated", task_id=id_) for id_ in repeated])
    return selection


def read(project_id: int, selection: Selection) -> tuple[list[Task], list[Problem]]:
    """The drafts that are as they were seen, in row order, and what became of the others."""
    found = tasks.by_ids(project_id, selection) if selection else []
    missing = selection.keys() - {task.task_id for task in found}
    drafts, stale = [], [Problem("no_such_task", task_id=task_id) for task_id in sorted(missing)]
    for task in found:
        if task.status != DRAFT:
            stale.append(Problem("not_a_draft", {"task_status": task.status}, task_id=task.task_id))
        elif task.version != selection[task.task_id]:
            stale.append(Problem("stale_version", {"version": task.version}, task_id=task.task_id))
        else:
            drafts.append(task)
    return drafts, stale


def require_drafts(project_id: int, selection: Selection) -> list[Task]:
    drafts, stale = read(project_id, selection)
    if stale:
        raise Conflict("tasks_changed", stale)
    return drafts


def require(project_id: int, selection: Selection, status: str) -> list[Task]:
    """The tasks, if each has the status and is just as it was seen."""
    found = tasks.by_ids(project_id, selection)
    as_seen = {t.task_id for t in found if (t.status, t.version) == (status, selection[t.task_id])}
    if stale := sorted(selection.keys() - as_seen):
        raise Conflict("tasks_changed", [Problem("stale_version", task_id=each) for each in stale])
    return found
