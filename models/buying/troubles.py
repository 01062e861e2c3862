"""Marking goods as sold out, delisted or too dear, so that no other buyer is sent to them."""

from collections.abc import Iterable

from models import money, provinces
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Invalid
from models.sales import following
from models.tasks import troubles
from models.tasks.states import DRAFT, PENDING
from models.tasks.tables import TroubleRow
from models.tasks.tasks import Task
from models.tasks.troubles import Goods, Trouble


def parse(typed: str) -> str:
    if typed and typed not in troubles.KINDS:
        raise Invalid("unknown_choice")
    return typed


def mark(tx: Write, task: Task, kind: str, price_seen: money.Fen | None = None) -> None:
    """The unclaimed tasks that this stops go back to Draft. The gate stops those in hand."""
    goods, named = (task.marketplace, task.goods_id), ("marketplace", "goods_id")
    about = {name: getattr(task, name) for name in (*named, "color", "size")} | {"kind": kind}
    about["province"] = provinces.of(task.ship_to) if kind == troubles.TOO_DEAR else ""
    same = (getattr(TroubleRow, name) == value for name, value in about.items())
    TroubleRow.delete().where(TroubleRow.project == tx.project_id, *same).execute()
    seen = {"quantity": task.quantity, "total_price_cap": task.total_price_cap, "at": tx.now}
    TroubleRow.create(project=tx.project_id, task=task.id, price_seen=price_seen, **about, **seen)
    tx.audit("source.marked", trouble=kind, **{name: about[name] for name in named})
    following.follow_tasks(tx, troubles.tasks_for(tx.project_id, goods, DRAFT))
    trouble_of = troubles.finder(tx.project_id)
    stopped = [t for t in troubles.tasks_for(tx.project_id, goods, PENDING) if trouble_of(t.draft)]
    following.recall(tx, stopped, "source_marked")


def say_back(actor: Actor, key: str, goods: Goods, trouble_id: int | None) -> int:
    """End one trouble of the goods, or all. Returns how many drafts that frees."""

    def change(tx: Write) -> int:
        its = troubles.every(tx.project_id).get(goods, [])
        return clear(tx, [each for each in its if trouble_id in (None, each.id)])

    replay = Replay("source.back", key, (goods, trouble_id))
    return int(write_once(actor, Role.CLERK, replay, change).result)


def clear(tx: Write, some: Iterable[Trouble]) -> int:
    freed = 0
    for trouble in some:
        TroubleRow.delete().where(TroubleRow.id == trouble.id).execute()
        tx.audit("source.back", marketplace=trouble.marketplace, goods_id=trouble.goods_id)
        steps = following.follow_tasks(tx, troubles.tasks_for(tx.project_id, trouble.goods, DRAFT))
        freed += sum(not kind for _, kind in steps.marked.values())
    return freed
