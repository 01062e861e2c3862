"""Goods that cannot be bought for now. Their drafts cannot be authorized until they are back."""

from collections.abc import Callable, Collection

from peewee import SQL, fn

from models import database
from models.tasks import listing, tasks
from models.tasks.fields import Draft
from models.tasks.tables import TaskRow, Trouble
from models.tasks.tasks import Task

KINDS = ("sold_out", "delisted", "price_too_high")

# Written as its partial index is, without a parameter, or the index would go unused.
HELD_UP = TaskRow.trouble != SQL("''")

Goods = tuple[str, str]  # The marketplace and the id.


def of(project_id: int, goods: Collection[Goods]) -> dict[Goods, Trouble]:
    ids = [goods_id for _, goods_id in goods]
    found = Trouble.select().where(Trouble.project == project_id, Trouble.goods_id.in_(ids))
    return {key: each for each in found if (key := (each.marketplace, each.goods_id)) in goods}


def finder(project_id: int) -> Callable[[Draft], str]:
    """Says what kind of trouble a draft's goods are in, if any."""
    sql = "SELECT marketplace, goods_id, kind FROM trouble WHERE project_id = ?"
    kinds = {(site, goods_id): kind for site, goods_id, kind in database.rows(sql, project_id)}
    return lambda draft: kinds.get((draft.marketplace, draft.goods_id), "")


def holding_up(project_id: int) -> dict[Trouble, int]:
    """The troubles that drafts are waiting on, each with the number of those drafts."""
    goods, count = (TaskRow.marketplace, TaskRow.goods_id), fn.COUNT(TaskRow.id)
    held_up = tasks.where(project_id, HELD_UP).select(*goods, count)
    rows = database.tuples(held_up.group_by(*goods).order_by(count.desc()))
    found = of(project_id, {(marketplace, goods_id) for marketplace, goods_id, _ in rows})
    return {found[marketplace, goods_id]: drafts for marketplace, goods_id, drafts in rows}


def tasks_for(project_id: int, goods: Goods, status: str) -> list[Task]:
    chunks = listing.chunks(project_id, listing.Filter(keyword=goods[1], status=status))
    return [task for some in chunks for task in some if (task.marketplace, task.goods_id) == goods]
