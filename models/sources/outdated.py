"""Tasks that were authorized before their source changed. An authorization never follows."""

from collections import Counter

from peewee import fn

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying.tables import Authorization, AuthorizationStatus
from models.products.tables import Product
from models.sales import drafting, following, stored
from models.tasks import fields, tasks
from models.tasks.states import CLAIMED, PENDING
from models.tasks.tables import Sale, TaskRow
from models.tasks.tasks import Task


def find(project_id: int, product_id: int | None = None) -> list[Task]:
    """Those that can still be taken back, since no buyer has had permission to submit them."""
    earlier = (
        Authorization.select(Authorization.id)
        .join(Product, on=Product.id == TaskRow.product)
        .where(
            Authorization.task == TaskRow.id,
            Authorization.status == AuthorizationStatus.ACTIVE,
            Authorization.id <= Product.changed_after,
        )
    )
    query = tasks.where(project_id, TaskRow.status.in_([PENDING, CLAIMED]), fn.EXISTS(earlier))
    found = tasks.read(query.where(TaskRow.product == product_id) if product_id else query)
    loaded = stored.load({task.sale_id for task in found})
    needs = following.needs_of(loaded.values())

    def is_current(task: Task) -> bool:
        need, typed = needs[task.sale_id].get(task.part), loaded[task.sale_id].typed
        draft = need and drafting.work_out(need, typed.get(task.part, {}))
        return bool(draft) and fields.locked(draft) == fields.locked(task)

    return sorted((task for task in found if not is_current(task)), key=lambda task: task.id)


def authorized_by_variant(project_id: int) -> Counter[int]:
    """How many tasks a change to each variant's source would leave with the old one."""
    authorized = tasks.where(project_id, TaskRow.status.in_([PENDING, CLAIMED]))
    return Counter(authorized.select(Sale.variant).join(Sale).scalars())


def take_back(actor: Actor, key: str, product_id: int) -> list[str]:
    """Revoking is always safe, so it asks for no version. Returns the ids of the new drafts."""

    def change(tx: Write) -> list[str]:
        found = find(tx.project_id, product_id)
        following.recall(tx, found, "revoked")
        return [task.task_id for task in found]

    replay = Replay("source.take_back", key, product_id)
    return list(write_once(actor, Role.ADMIN, replay, change).result)
