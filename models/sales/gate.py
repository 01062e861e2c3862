"""May this be bought now? Authorizing, handing out and giving permission all ask here.

Whatever changes a sale brings its tasks into line at once. Should some path forget to, it ends
here in a refusal, and not in a parcel.
"""

from collections.abc import Iterable, Sequence

from models import addresses, database, installation, money
from models.access.tables import Project
from models.chunks import chunked
from models.errors import Problem
from models.tasks import alerts, fields, store, tasks, troubles
from models.tasks.alerts import Alert
from models.tasks.fields import Draft
from models.tasks.states import CANCELED, DRAFT, IN_TIME
from models.tasks.tables import TaskRow
from models.tasks.tasks import Task

_UNBOUGHT = (*IN_TIME, CANCELED)


def obstacles(some: Sequence[Task]) -> dict[int, list[Problem]]:
    """By task row, for those of a project's tasks that may not be bought."""
    return _obstacles(some, alerts.stopping(some))


def _obstacles(some: Sequence[Task], waiting: dict[int, list[Alert]]) -> dict[int, list[Problem]]:
    if not some:
        return {}
    sql = "SELECT id, wish, ship_to FROM sale WHERE id IN ({})"
    wishes = {id_: rest for id_, *rest in database.rows_among(sql, {t.sale_id for t in some})}
    trouble_of = troubles.finder(some[0].project_id)
    found = {}
    for task in some:
        (wish, ship_to), draft = wishes[task.sale_id], task.draft
        its = of(draft, ship_to is not None, trouble_of(draft), waiting.get(task.id, ()))
        if (task.wish, task.ship_to) != (wish, ship_to or ""):
            its.append(Problem("outdated"))
        if its:
            found[task.id] = [Problem(p.code, p.facts, task_id=task.task_id) for p in its]
    return found


def of_blocked(some: Iterable[Task]) -> dict[int, list[Problem]]:
    """For a page, which need not ask about the drafts that are marked as ready."""
    return obstacles([task for task in some if task.blocked])


def notes(some: Sequence[Task]) -> dict[int, list[Problem]]:
    """What a table says under each task: a draft's obstacles, and the alerts of what was bought."""
    asked = alerts.stopping([task for task in some if task.blocked or task.status not in _UNBOUGHT])
    blocked = [task for task in some if task.blocked]
    return {row: _held(its) for row, its in asked.items()} | _obstacles(blocked, asked)


def of(draft: Draft, needs_address: bool, trouble: str, waiting: Iterable[Alert]) -> list[Problem]:
    limits = installation.current().settings
    found = []
    if names := fields.lacking(draft):
        found.append(Problem("incomplete", {"fields": names}))
    if (needs_address or draft.ship_to) and not addresses.is_whole(draft.ship_to):
        is_hidden = addresses.is_hidden(draft.ship_to)
        found.append(Problem("address_masked" if is_hidden else "address_missing"))
    if (draft.quantity or 0) > limits.max_task_quantity:
        found.append(Problem("quantity_over_limit", {"limit": limits.max_task_quantity}))
    if (draft.total_price_cap or 0) > limits.max_task_total:
        found.append(Problem("cap_over_limit", {"limit": money.show(limits.max_task_total)}))
    if trouble:
        found.append(Problem(f"source_{trouble}"))
    return found + _held(waiting) if waiting else found


def _held(waiting: Iterable[Alert]) -> list[Problem]:
    return [Problem("held", {"alert": code}) for code in dict.fromkeys(a.code for a in waiting)]


def apply_limits() -> None:
    """Bring `blocked` into line with the limits on a task, which a restart may have changed."""
    limits = installation.current().settings
    is_over = TaskRow.quantity > limits.max_task_quantity
    is_over |= TaskRow.total_price_cap > limits.max_task_total
    for project in Project.select():
        drafts = tasks.where(project.id, TaskRow.status == DRAFT, TaskRow.blocked | is_over)
        for rows in chunked(list(drafts.select(TaskRow.id).scalars()), 1000):
            if _wrongly_marked(rows):
                with database.locked():
                    store.mark(_wrongly_marked(rows))


def _wrongly_marked(rows: Sequence[int]) -> dict[int, tuple[bool, str]]:
    drafts = [task for task in tasks.by_rows(rows) if task.status == DRAFT]
    found = obstacles(drafts)
    return {t.id: (t.id in found, t.trouble) for t in drafts if t.blocked != (t.id in found)}
