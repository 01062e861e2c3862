"""Twins: two live tasks of one sale would buy it twice."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from models.errors import Conflict, Problem
from models.tasks import sales, tasks, wordings
from models.tasks.fields import Draft
from models.tasks.sales import Known, Sold
from models.tasks.states import ABANDONED
from models.tasks.tables import Sale
from models.tasks.tasks import CUSTOMER_CANCELED, Task
from models.tasks.wordings import Wording


class Alike(NamedTuple):
    """An earlier sale that a typed draft is, or may be."""

    sale: Known
    is_certain: bool


def living(task: Task) -> list[Task]:
    """The other tasks of its sale that are neither canceled nor failed."""
    of_sale = tasks.having("sale_id", [task.sale_id])
    return [each for each in of_sale if each.status not in ABANDONED and each.id != task.id]


def revival(task: Task) -> dict[str, Any]:
    """The columns with which an abandoned task returns, even beside a twin: an order is a fact."""
    if task.status not in ABANDONED:
        return {}
    warning = {"warnings": CUSTOMER_CANCELED} if Sale.get_by_id(task.sale_id).canceled else {}
    return {"twin_allowed": bool(living(task)), **warning}


def refusal(twins: Mapping[str, Task]) -> Conflict:
    """For drafts by their ids, each with its twin. A new draft's id is empty."""
    problems = [
        Problem("twin", {"twin": twin.task_id}, "reference", task_id or None)
        for task_id, twin in twins.items()
    ]
    return Conflict("twin_exists", problems)


def alike(project_id: int, draft: Draft, besides: int = 0) -> Alike | None:
    """Among the sales of its reference, the one most like a draft. Live ones come first.

    An incomplete draft is like none, and is looked at again when it is completed.
    """
    if not (draft.reference and draft.goods_id and draft.color and draft.size):
        return None
    typed = sales.wording(draft, Sold())
    loaded = sales.load(sales.under(project_id, [wordings.reference_key(typed)]))
    found = [
        Alike(meant, not (typed.title and other.title) or typed.title == other.title)
        for sale in loaded.values()
        if (meant := sales.meant_by(sale, loaded)).id != besides
        for other in (*sale.listed, *map(sales.wording_of, sale.tasks))
        if _is_same_line(typed, other)
    ]
    return max(found, key=lambda each: (bool(each.sale.living), each.is_certain), default=None)


def _is_same_line(typed: Wording, other: Wording) -> bool:
    same_variant = (typed.reference, typed.variant) == (other.reference, other.variant)
    return same_variant and not set(typed.names).isdisjoint(other.names)
