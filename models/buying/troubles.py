"""Marking goods as sold out, delisted or too dear, so that no other buyer is sent to them."""

from collections.abc import Iterable

from models import money
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Invalid
from models.sales import following
from models.tasks import troubles
from models.tasks.states import DRAFT, PENDING
from models.tasks.tables import Trouble
from models.tasks.tasks import Task
from models.tasks.troubles import Goods


def parse(typed: str) -> str:
    if typed and typed not in troubles.KINDS:
        raise Invalid("unknown_choice")
    return typed


def mark(tx: Write, task: Task, kind: str, price_seen: money.Fen | None = None) -> int:
    """Mark a task's goods, and return how many unclaimed tasks went back to Draft."""
    goods = (task.marketplace, task.goods_id)
    for earlier in troubles.of(tx.project_id, [goods]).values():
        earlier.delete_instance()
    named = {"marketplace": task.marketplace, "goods_id": task.goods_id}
    Trouble.create(
        kind=kind, project=tx.project_id, task=task.id, price_seen=price_seen, at=tx.now, **named
    )
    tx.audit("source.marked", trouble=kind, **named)
    following.follow_tasks(tx, troubles.tasks_for(tx.project_id, goods, DRAFT))
    following.recall(
        tx, unclaimed := troubles.tasks_for(tx.project_id, goods, PENDING), "source_marked"
    )
    return len(unclaimed)


def say_back(actor: Actor, key: str, goods: Goods) -> int:
    """Returns how many drafts were waiting."""
    replay = Replay("source.back", key, goods)
    return int(write_once(actor, Role.CLERK, replay, lambda tx: clear(tx, [goods])).result)


def clear(tx: Write, goods: Iterable[Goods]) -> int:
    freed = 0
    for each, trouble in troubles.of(tx.project_id, set(goods)).items():
        trouble.delete_instance()
        tx.audit("source.back", marketplace=trouble.marketplace, goods_id=trouble.goods_id)
        following.follow_tasks(tx, waiting := troubles.tasks_for(tx.project_id, each, DRAFT))
        freed += len(waiting)
    return freed
