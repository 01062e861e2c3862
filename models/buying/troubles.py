"""Marking goods as sold out, delisted or too dear, so that no other buyer is sent to them."""

from models import money
from models.access.writing import Write
from models.buying import stopping
from models.errors import Invalid
from models.tasks import store, troubles
from models.tasks.states import DRAFT, PENDING
from models.tasks.tables import Trouble
from models.tasks.tasks import Task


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
    drafts = troubles.tasks_for(tx.project_id, goods, DRAFT)
    store.move(tx, "task.source_marked", [each for each in drafts if each.trouble != kind])
    unclaimed = troubles.tasks_for(tx.project_id, goods, PENDING)
    return len(stopping.recall(tx, unclaimed, "source_marked"))
