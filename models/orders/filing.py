"""What is put to the clerk before a parcel goes into a shipments file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from models import addresses, database
from models.orders import template
from models.orders.tables import Order, Shipping
from models.tasks.alerts import Alert
from models.tasks.tasks import Task

CODES = ("no_carrier", "shared_parcel", "second_parcel")

# One from the shop's own stock has a sale, and neither an order nor a task.
_PARCELS = """SELECT p.id, p.order_id, p.tracking_number, p.carrier, p.to_file,
        p.file_id IS NOT NULL, sale.id, task.id, task.part,
        coalesce(task.reference, sale.reference), sale.line, sale.store, task.ship_to
    FROM parcel p LEFT JOIN purchase_order o ON o.id = p.order_id
    LEFT JOIN task ON task.id = o.task_row
    JOIN sale ON sale.id = coalesce(task.sale_id, p.sale_id) WHERE """
_NUMBERED = "p.project_id = ? AND p.tracking_number IN ({})"
_REFERENCED = """p.order_id IN (SELECT o.id FROM task JOIN purchase_order o ON o.task_row = task.id
    WHERE task.project_id = ? AND task.order_numbers <> '' AND task.reference IN ({}))"""


class Customer(NamedTuple):
    store: int
    reference: str
    ship_to: str | None  # None if it was never kept, and blank if it was erased or is not needed.

    def is_another(self, other: "Customer") -> bool:
        if self.reference and (self.store, self.reference) == (other.store, other.reference):
            return False
        if self.ship_to is None or other.ship_to is None:
            return True
        return bool(self.ship_to and other.ship_to) and (
            addresses.key(self.ship_to) != addresses.key(other.ship_to)
        )


class _Parcel(NamedTuple):
    id: int
    order_id: int
    number: str
    carrier: str
    to_file: bool
    is_filed: bool
    sale_id: int
    task_row: int
    part: str
    reference: str
    line: str
    store: int
    ship_to: str | None

    @property
    def customer(self) -> Customer:
        return Customer(self.store, self.reference, self.ship_to)


def is_anothers(project_id: int, number: str, customer: Customer) -> bool:
    """Whether another customer has this tracking number. It may still be on the clipboard."""
    same = _having(_NUMBERED, [number], project_id)
    return any(customer.is_another(each.customer) for each in same)


def concerns(project_id: int, some: Sequence[Order], its_tasks: Mapping[int, Task]) -> list[Alert]:
    shipped = {order.id: order for order in some if order.shipping == Shipping.TRACKED}
    if not (waiting := [each for each in _having("p.order_id IN ({})", shipped) if each.to_file]):
        return []
    same_number, same_order = defaultdict(list), defaultdict(list)
    numbers, references = {p.number for p in waiting}, {p.reference for p in waiting}
    for each in _having(_NUMBERED, numbers, project_id):
        same_number[each.number].append(each)
    for each in _having(_REFERENCED, references, project_id):
        same_order[each.store, each.reference].append(each)
    layouts = {store: template.of(project_id, store) for store in {p.store for p in waiting}}
    found: dict[tuple[str, int], list[str]] = defaultdict(list)
    for parcel in waiting:
        others = same_number[parcel.number], same_order[parcel.store, parcel.reference]
        for code in _doubts(parcel, layouts[parcel.store], *others):
            found[code, parcel.order_id].append(parcel.number)
    return [
        Alert(code, its_tasks[order.task_row].sale_id, {"numbers": its}, order.task_row, order.id)
        for (code, order_id), its in found.items()
        if (order := shipped[order_id])
    ]


def _doubts(
    parcel: _Parcel,
    layout: template.Template,
    same_number: Sequence[_Parcel],
    same_order: Sequence[_Parcel],
) -> Iterator[str]:
    """Of two parcels that clash, the later one is asked about."""
    if "carrier" in layout.meanings and not parcel.carrier:
        yield "no_carrier"
    earlier = (each.customer for each in same_number if each.id < parcel.id)
    if any(map(parcel.customer.is_another, earlier)):
        yield "shared_parcel"
    for each in same_order:
        if each.id < parcel.id and each.number != parcel.number and (each.to_file or each.is_filed):
            replaces = (each.sale_id, each.part) == (parcel.sale_id, parcel.part)
            has_own_row = "line" in layout.meanings and each.line != parcel.line
            if (replaces and each.task_row != parcel.task_row) or (layout.name and not has_own_row):
                yield "second_parcel"
                return


def _having(condition: str, values: Any, *params: Any) -> list[_Parcel]:
    return sorted(map(_Parcel._make, database.rows_among(_PARCELS + condition, values, *params)))
