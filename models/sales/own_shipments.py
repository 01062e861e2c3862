"""A platform says "shipped" when we have told it so, also of a parcel that never came, or of one
line in several. That stops nothing: only a shipment by other means does."""

from collections.abc import Collection

from models import database
from models.sales import stored
from models.sales.stored import StoredSale
from models.tasks.states import IN_TIME

_WITH_A_PARCEL = """SELECT task.store, task.reference FROM task
    JOIN purchase_order o ON o.task_row = task.id
    WHERE task.project_id = ? AND task.order_numbers <> '' AND o.shipping <> 'AWAITED'
    AND task.reference IN ({})"""


def recognize(project_id: int, shipped: Collection[StoredSale]) -> None:
    """For sales that have just been said to be shipped."""
    unbought = [sale for sale in shipped if all(task.status in IN_TIME for task in sale.living)]
    references = {sale.wish.reference for sale in unbought if sale.tasks} - {""}
    ours = set(map(tuple, database.rows_among(_WITH_A_PARCEL, references, project_id)))
    for line in stored.of_orders(project_id, references).values():
        if any(alert.code == "own_stock" for alert in line.alerts):
            ours.add((line.store, line.wish.reference))
    by_others = {s for s in unbought if (s.store, s.wish.reference) not in ours and not s.again}
    for sale in shipped:
        if sale not in by_others:
            sale.corrected["is_shipped"] = False
