"""The click: one transaction locks what may be bought, and for how much."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from models import clock, database, installation, money
from models.access.actors import Actor, Role, Via
from models.access.writing import Replay, Write, write_once
from models.buying import budget, queue
from models.buying.tables import Authorization
from models.errors import Conflict, Forbidden, Invalid, Malformed, Problem
from models.sales import gate
from models.tasks import selection, store
from models.tasks.fields import LOCKED
from models.tasks.selection import Selection
from models.tasks.tasks import DEADLINE, NO_REASON, Task

UUID4 = "[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-4[0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}"

_DROPPED = 0  # In place of a batch's id.


@dataclass(frozen=True)
class Preview:
    """What pressing the button would do."""

    drafts: list[Task]
    total: money.Fen
    budget_left: money.Fen | None  # Once these are authorized.
    stale: list[Problem]
    obstacles: list[Problem]


@dataclass(frozen=True)
class Started:
    batch_id: int
    replayed: bool


def preview(project_id: int, selected: Selection, now: clock.Instant) -> Preview:
    drafts, stale = selection.read(project_id, selected)
    total = sum(task.total_price_cap or 0 for task in drafts)
    obstacles = [problem for its in gate.obstacles(drafts).values() for problem in its]
    if total > (limit := installation.current().settings.max_batch_total):
        facts = {"total": money.show(total), "limit": money.show(limit)}
        obstacles.append(Problem("batch_over_limit", facts))
    left = budget.left(project_id, now)
    if left is not None and drafts and total > left:
        facts = {"total": money.show(total), "left": money.show(max(left, 0))}
        obstacles.append(Problem("over_budget", facts))
    return Preview(drafts, total, None if left is None else left - total, stale, obstacles)


def start(actor: Actor, start_key: str, selected: Selection) -> Started:
    replay = _replay(actor, start_key, selected)

    def change(tx: Write) -> int:
        plan = preview(tx.project_id, selected, tx.now)
        if plan.stale:
            raise Conflict("tasks_changed", plan.stale + plan.obstacles)
        if plan.obstacles:
            raise Invalid("cannot_authorize", plan.obstacles)
        return authorize(tx, replay.key, plan.drafts)

    started = Started(*write_once(actor, Role.ADMIN, replay, change))
    if started.batch_id == _DROPPED:
        raise Conflict("start_dropped")
    if started.replayed:
        _require_whole(started.batch_id, selected)
    return started


def drop(actor: Actor, start_key: str, selected: Selection) -> None:
    """Use up a request's key, so that it is refused if it arrives later. If it has been carried
    out already, that stands."""
    write_once(actor, Role.ADMIN, _replay(actor, start_key, selected), lambda _: _DROPPED)


def authorize(tx: Write, start_key: str, drafts: Sequence[Task]) -> int:
    expires_at = tx.now + installation.current().settings.authorization_ttl_seconds * clock.SECOND
    total = sum(task.total_price_cap or 0 for task in drafts)
    batch_id: int = database.value(
        """INSERT INTO batch (project_id, start_key, created_by, created_at, expires_at,
               task_count, total_price_cap) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        *(tx.project_id, start_key, tx.actor.name, tx.now, expires_at, len(drafts), total),
    )
    edits = [store.Edit(task, NO_REASON if task.reason else {}) for task in drafts]
    store.update(tx, "task.authorized", edits, batch=batch_id, total=money.show(total))
    locked = ", ".join(LOCKED)
    database.execute(
        f"""INSERT INTO task_authorization (batch_id, expires_at, status,
                project_id, task_row, task_id, task_version, due_at, {locked})
            SELECT ?, ?, 'ACTIVE', project_id, id, task_id, version, {DEADLINE}, {locked}
            FROM task WHERE id IN ({database.marks(drafts)}) ORDER BY id""",
        *(batch_id, expires_at, *(task.id for task in drafts)),
    )
    queue.note_carts(drafts)
    return batch_id


def _replay(actor: Actor, start_key: str, selected: Selection) -> Replay:
    if actor.via is not Via.SESSION:
        raise Forbidden("session_only")
    if not re.fullmatch(UUID4, start_key):
        raise Malformed("malformed", [Problem("not_uuid4", field="start_key")])
    return Replay("start", start_key.lower(), selected)


def _require_whole(batch_id: int, selected: Selection) -> None:
    stored = Authorization.select().where(Authorization.batch_id == batch_id)
    if {each.task_id: each.task_version - 1 for each in stored} != selected:
        raise Conflict("batch_incomplete")
