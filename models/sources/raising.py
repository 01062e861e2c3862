"""Raising a cap to the price that a buyer saw."""

from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict
from models.products import catalog, surcharges
from models.products.terms import Terms
from models.sales import drafts
from models.sources import sources
from models.tasks import tasks, troubles
from models.tasks.states import DRAFT
from models.tasks.tasks import Task
from models.tasks.troubles import Trouble


def may_raise(trouble: Trouble, task: Task) -> bool:
    """The task that it was found on is a draft again, for just what the buyer priced."""
    priced = (DRAFT, *trouble.goods, trouble.quantity)
    is_same = (task.status, task.marketplace, task.goods_id, task.quantity) == priced
    return is_same and (trouble.price_seen or 0) > (task.total_price_cap or 0)


def raise_cap(actor: Actor, key: str, trouble_id: int, of_source: bool) -> str:
    """Of that task alone, or of its source too. Returns the task's id."""

    def change(tx: Write) -> str:
        every = (each for its in troubles.every(tx.project_id).values() for each in its)
        trouble = next((each for each in every if each.id == trouble_id), None)
        if not (trouble and may_raise(trouble, task := tasks.at_row(trouble.task_row))):
            raise Conflict("changed_meanwhile")
        if of_source and task.product_id:
            entry = catalog.entries([task.product_id])[task.product_id]
            terms = {variant.id: entry.terms_of(variant, task.part) for variant in entry.variants}
            raised = {id_: _raised(its, trouble) for id_, its in terms.items() if its.units}
            sources.teach(tx, "source.saved", {entry: {task.part: raised}})
        if may_raise(trouble, task := tasks.at_row(task.id)):
            drafts.revise(tx, {task: task.draft._replace(total_price_cap=trouble.price_seen)})
        return task.task_id

    replay = Replay("source.raise", key, (trouble_id, of_source))
    return str(write_once(actor, Role.CLERK, replay, change).result)


def _raised(terms: Terms, trouble: Trouble) -> Terms:
    charges = (terms.shipping or 0) + surcharges.to(trouble.province, terms.extra_shipping)
    for_one = -((charges - trouble.least_price) // trouble.quantity)
    is_low = terms.goods == trouble.goods and (terms.unit_price_cap or for_one) < for_one
    return terms._replace(unit_price_cap=for_one) if is_low else terms
