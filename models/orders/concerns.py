"""Which alerts orders should have, as they now stand."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from models import addresses, statements
from models.access.writing import Write
from models.orders import filing, orders
from models.orders.tables import Order, OrderStatus
from models.tasks import alerts, tasks
from models.tasks.alerts import Alert
from models.tasks.tasks import Task

# These end by themselves once their cause has gone.
_WORKED_OUT = ("over_cap", "repeated_number", "another_order", "list_differs", *filing.CODES)
# Something that was said raises the others. These are moot once the order is over,
_WHILE_IT_STANDS = (
    *("other_total", "denied", "cart_total"),
    *("listed_lapsed", "listed_refund", "refund_closed"),
)
# and these once it is back.
_WHILE_IT_IS_LAPSED = ("listed_paid", "reported_again")


def about(order: Order, task: Task, code: str, **facts: object) -> Alert:
    return Alert(code, task.sale_id, facts, task.id, order.id)


def update(
    tx: Write, changed: Sequence[Task], raised: Iterable[Alert] = (), numbers: Collection[str] = ()
) -> None:
    """For the orders of these tasks' sales, and all that have one of their numbers or `numbers`."""
    its_tasks = {task.id: task for task in tasks.having("sale_id", {t.sale_id for t in changed})}
    same_number = orders.sharing_numbers(tx.project_id, its_tasks)
    same_number |= orders.numbered(tx.project_id, {*numbers} - same_number.keys())
    every = {order.id: order for same in same_number.values() for order in same}
    if others := {order.task_row for order in every.values()} - its_tasks.keys():
        sale_ids = {task.sale_id for task in tasks.by_rows(others)}
        its_tasks |= {task.id: task for task in tasks.having("sale_id", sale_ids)}
    found = [each for each in raised if not _ends(each, every[each.order_id or 0])]
    found += _repeats(every.values(), its_tasks)
    found += (alert for same in same_number.values() for alert in _of_number(same, its_tasks))
    found += filing.concerns(tx.project_id, list(every.values()), its_tasks)
    of_sales = alerts.of_sales({its_tasks[order.task_row].sale_id for order in every.values()})
    known = list(
        {a.id: a for its in of_sales.values() for a in its if a.order_id in every}.values()
    )
    alerts.update(known, found, [each for each in known if _ends(each, every[each.order_id or 0])])
    alerts.save(tx, known)


def answer(tx: Write, order: Order, given: str, codes: Collection[str] = ()) -> None:
    """A person has seen to an order, which answers these of its alerts, or else all."""
    its = alerts.select("order_id = ? AND state = 'OPEN'", order.id)
    for alert in its:
        if alert.code in codes or not (codes or alert.code in ("list_differs", *filing.CODES)):
            alert.give(tx, given)
    alerts.save(tx, its)


def open_on(order_ids: Collection[int]) -> dict[int, list[Alert]]:
    found = defaultdict(list)
    for alert in alerts.among("state = 'OPEN' AND order_id", order_ids):
        found[alert.order_id or 0].append(alert)
    return found


def is_one_cart(one: Task, other: Task) -> bool:
    """Tasks for one address may share an order. An erased address contradicts none."""
    is_erased = (one.is_erased and other.ship_to) or (other.is_erased and one.ship_to)
    return bool(is_erased) or addresses.key(one.ship_to) == addresses.key(other.ship_to)


def _ends(alert: Alert, order: Order) -> bool:
    if alert.code in _WHILE_IT_IS_LAPSED:
        return order.status != OrderStatus.LAPSED
    return alert.code in _WORKED_OUT or (alert.code in _WHILE_IT_STANDS and not order.stands)


def _of_number(same: Sequence[Order], its_tasks: Mapping[int, Task]) -> Iterator[Alert]:
    standing = [order for order in same if order.stands]
    is_over = sum(o.total_price for o in standing) > sum(o.total_price_cap for o in standing)
    for order in same:
        task = its_tasks[order.task_row]
        if disputed := order.record.disputed:
            yield about(
                order, task, "list_differs", offered=statements.digest("list", repr(disputed))
            )
        if not order.stands:
            continue
        if is_over and order.total_price > order.total_price_cap:
            yield about(order, task, "over_cap", total=order.total_price)
        first = its_tasks[standing[0].task_row]
        if first is not task and not is_one_cart(first, task):
            yield about(order, task, "repeated_number", twin=first.task_id)


def _repeats(some: Iterable[Order], its_tasks: Mapping[int, Task]) -> Iterator[Alert]:
    """Two orders for one need."""
    first: dict[tuple[int, int, str], Order] = {}
    for order in sorted((order for order in some if order.stands), key=Order.get_id):
        task = its_tasks[order.task_row]
        if (earlier := first.setdefault((task.sale_id, task.round, task.part), order)) != order:
            yield about(order, task, "another_order", earlier=earlier.id)
