"""Taking back control: revoking, pausing, and the daily budget."""

from typing import NamedTuple

from models import money
from models.access.fence import Fence, Role
from models.access.tables import Project
from models.access.writing import Replay, write
from models.errors import NotFound
from models.purchases import batches, grants, tasks
from models.purchases.states import Grant


class Revoked(NamedTuple):
    task_ids: list[str]
    past_the_fence: list[str]


def revoke(fence: Fence, key: str, batch_id: int, task_id: str | None = None) -> Revoked:
    """Revoke what is left of a batch, or one task of it."""
    replay = Replay(fence, "revoke", key, (batch_id, task_id))
    with write(fence, Role.ADMIN) as tx:
        if earlier := replay.earlier():
            return Revoked(*earlier)
        batch = batches.get(fence.project_id, batch_id)
        chosen = [each for each in batches.authorizations(batch) if task_id in (None, each.task_id)]
        if not chosen:
            raise NotFound("no_such_task")
        active = tasks.by_rows([each.task_row for each in chosen if each.status == Grant.ACTIVE])
        grants.withdraw(tx, "task.revoked", active, Grant.REVOKED, **tasks.because("revoked"))
        past = [each.task_id for each in chosen if each.status in (Grant.FENCED, Grant.CONSUMED)]
        result = Revoked([task.task_id for task in active], past)
        replay.remember(result)
        return result


def set_paused(fence: Fence, key: str, paused: bool) -> None:
    replay = Replay(fence, "pause", key, paused)
    with write(fence, Role.ADMIN) as tx:
        if not replay.earlier():
            Project.update(paused=paused).where(Project.id == fence.project_id).execute()
            tx.audit("project.paused" if paused else "project.resumed")
            replay.remember(True)


def set_budget(fence: Fence, key: str, budget: money.Fen | None) -> None:
    replay = Replay(fence, "budget", key, budget)
    with write(fence, Role.OWNER) as tx:
        if not replay.earlier():
            Project.update(daily_budget=budget).where(Project.id == fence.project_id).execute()
            tx.audit("project.budget_set", total=budget and money.show(budget))
            replay.remember(True)
