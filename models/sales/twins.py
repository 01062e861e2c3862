"""Twins: two live tasks of one sale would buy it twice."""

from collections.abc import Mapping
from typing import NamedTuple

from models.errors import Conflict, Problem
from models.sales import stored
from models.sales.stored import StoredSale
from models.tasks import tasks
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED
from models.tasks.tasks import Task
from models.tasks.wordings import Wording


class Alike(NamedTuple):
    """An earlier sale that a typed draft is, or may be."""

    sale: StoredSale
    is_certain: bool


def living(task: Task) -> list[Task]:
    """The other tasks for the same need that are neither canceled nor failed."""
    return [
        each
        for each in tasks.having("sale_id", [task.sale_id])
        if (each.round, each.part) == (task.round, task.part)
        if each.status not in ABANDONED and each.id != task.id
    ]


def refusal(twins: Mapping[str, Task]) -> Conflict:
    """For drafts by their ids, each with its twin. A new draft's id is empty."""
    problems = [
        Problem("twin", {"twin": twin.task_id}, "reference", task_id or None)
        for task_id, twin in twins.items()
    ]
    return Conflict("twin_exists", problems)


def alike(
    draft: Draft,
    loaded: dict[int, StoredSale],
    own: StoredSale | None = None,
    as_typed: Mapping[int, Task] = {},
) -> Alike | None:
    """Among the sales of its reference, the one most like a draft. Live ones come first.

    An incomplete draft is like none, and is looked at again when it is completed.
    """
    if not (draft.reference and draft.goods_id and draft.color and draft.size):
        return None
    typed = _wording(draft)
    found = [
        Alike(meant, not (typed.title and other.title) or typed.title == other.title)
        for sale in loaded.values()
        if (meant := stored.meant_by(sale, loaded)) is not own
        for other in (*sale.wordings, *(_wording(as_typed.get(t.id, t).draft) for t in sale.tasks))
        if _is_same_line(typed, other)
    ]
    return max(found, key=lambda each: (bool(each.sale.living), each.is_certain), default=None)


def are_in_doubt(one: StoredSale, other: StoredSale) -> bool:
    return any(a.code == "maybe_same" and a.is_open for a in (*one.alerts, *other.alerts))


def _wording(draft: Draft) -> Wording:
    return stored.wording(stored.statement_of(draft))


def _is_same_line(typed: Wording, other: Wording) -> bool:
    same_variant = (typed.reference, typed.variant) == (other.reference, other.variant)
    return same_variant and not set(typed.names).isdisjoint(other.names)
