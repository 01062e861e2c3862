"""An open alert as a person is asked it: the values in question, and the answers that fit."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from models import paging
from models.access.actors import Actor, Role
from models.orders import orders, waiting
from models.orders.tables import Order, OrderStatus
from models.paging import Page
from models.sales import hearing, stored
from models.sales.rows import CANCEL, Statement
from models.sales.stored import StoredSale
from models.tasks import alerts
from models.tasks.alerts import Alert
from models.tasks.tables import AlertRow
from models.tasks.tasks import Task

PAGE_SIZE = 50

_TO_THE_SUPPLIER = ("lapse", "ask_refund")
ANSWERS = {
    "maybe_same": ("same", "another"),
    "maybe_canceled": ("buy", "canceled"),
    "maybe_bought": ("buy", "canceled"),
    "twin_ordered": ("drop", "buy"),
    "which_is_newer": ("keep", "take"),
    "other_half": ("alone",),
    "refund_asked": ("buy", "canceled"),
    "refund_unknown": ("part", "buy", "canceled"),
    "exchange_asked": ("dealt_with",),
    "own_stock": ("parcel", "no_parcel"),
    "new_note": ("read",),
    "unbought": ("again", "otherwise", "canceled"),
    "sale_changed": ("dealt_with",),
    "canceled_after_order": (*_TO_THE_SUPPLIER, "wanted", "dealt_with"),
    "changed_after_order": ("passed_on", *_TO_THE_SUPPLIER, "as_ordered"),
    "over_cap": ("as_recorded", "lapse"),
    "repeated_number": ("not_ordered", "one_order"),
    "cart_total": ("not_ordered", "one_order"),
    "another_order": (*_TO_THE_SUPPLIER, "as_recorded"),
    "other_total": ("as_recorded", "take_total"),
    "denied": ("as_recorded", "not_ordered"),
    "reported_again": ("as_recorded",),
    "listed_paid": ("as_recorded",),
    "listed_lapsed": ("refunded", "as_recorded"),
    "listed_refund": ("refunded", "as_recorded"),
    "refund_closed": ("ask_again", "write_off"),
    "list_differs": ("keep", "take"),
    "no_carrier": ("carrier", "send"),
    "shared_parcel": ("leave_out", "send"),
    "second_parcel": ("send", "leave_out"),
}
# No answer to these can buy anything twice, or move money.
FOR_CLERKS = (
    *("new_note", "other_half", "unbought", "exchange_asked", "own_stock"),
    *("no_carrier", "shared_parcel", "second_parcel"),
)
_COMPARED = (
    *("title", "sold_variant", "sku", "line", "reference", "goods_id", "color", "size"),
    *("quantity", "total_price_cap", "amount", "ship_to", "note", "status"),
)


class Question(NamedTuple):
    id: int
    alert: Alert
    sale: StoredSale
    task: Task | None
    order: Order | None
    earlier: StoredSale | None  # The sale that it may be,
    lines: list[StoredSale]  # and the lines of that order, if there are several to choose from.

    @property
    def wish(self) -> Statement:
        return as_shown(self.sale)

    @property
    def role(self) -> Role:
        return Role.CLERK if self.alert.code in FOR_CLERKS else Role.ADMIN

    @property
    def answers(self) -> list[str]:
        order, code = self.order, self.alert.code
        is_unpaid = bool(order and order.status == OrderStatus.UNPAID)
        is_settled = not self.task or self.task.status not in ("SUBMITTING", "NEEDS_REVIEW")
        fits = {
            "lapse": is_unpaid and is_settled,
            "not_ordered": is_settled,
            "ask_refund": order and order.stands and not is_unpaid and is_settled,
            # Without its alert, an order that nobody wants would be paid with the others.
            "dealt_with": code != "canceled_after_order" or (is_settled and not is_unpaid),
            "as_recorded": is_settled,
            "refunded": is_settled,
            "part": not self.alert.facts.get("refunded"),
            "buy": code != "refund_unknown" or self.alert.facts["refunded"],
        }
        return [answer for answer in ANSWERS[code] if fits.get(answer, True)]

    @property
    def compared(self) -> list[tuple[str, Any, Any]]:
        """Each field in question, with the value that stands and the other one."""
        code, wish, task = self.alert.code, self.wish, self.task
        if code == "list_differs" and self.order:
            record = self.order.record
            return [(name, record.said[name], other) for name, other in record.disputed.items()]
        if code == "changed_after_order" and task:
            variant = " ".join(filter(None, (wish.sold_variant, wish.color, wish.size)))
            pairs = {
                "sold_variant": (
                    f"{task.title} {task.color} {task.size}",
                    f"{wish.title} {variant}",
                ),
                "quantity": (int(task.wish.rpartition("\t")[2] or 0), wish.quantity),
                "ship_to": (task.ship_to, wish.ship_to),
            }
            names = (
                name if name in pairs else "sold_variant" for name in self.alert.facts["fields"]
            )
            return [(name, *pairs[name]) for name in dict.fromkeys(names)]
        if code == "which_is_newer":
            disputed = self.sale.record.disputed
            return [(n, getattr(wish, n), disputed[n]) for n in hearing.in_question(self.sale)]
        if self.earlier:
            pairs_ = ((n, getattr(as_shown(self.earlier), n), getattr(wish, n)) for n in _COMPARED)
            return [pair for pair in pairs_ if pair[1] != pair[2]]
        return []


def page(
    actor: Actor, before: int | None, only: str = "", store: int | None = None
) -> Page[Question]:
    """Oldest first. `only` is "orders", "sales" or a code."""
    query = waiting.alerts(actor.project_id, only, store).where(AlertRow.id > (before or 0))
    ids = list(query.select(AlertRow.id).order_by(AlertRow.id).limit(PAGE_SIZE + 1).scalars())
    return paging.page_of(of(actor.project_id, ids), PAGE_SIZE, newer=before)


def of_task(task: Task) -> list[Question]:
    return of(task.project_id, [each.id for each in alerts.stopping([task]).get(task.id, ())])


def still_open(project_id: int, ids: Sequence[int]) -> list[Alert]:
    return list(alerts.among(f"project_id + 0 = {project_id:d} AND state = 'OPEN' AND id", ids))


def of(
    project_id: int, ids: Sequence[int], loaded: dict[int, StoredSale] | None = None
) -> list[Question]:
    """Those of the alerts that are open. `loaded` gets their sales."""
    found = still_open(project_id, ids)
    earlier = {each.facts["earlier"] for each in found if each.code == "maybe_same"}
    references = [sale.wish.reference for sale in stored.load(earlier).values()]
    sales = {} if loaded is None else loaded
    sales |= stored.of_orders(project_id, references, {each.sale_id for each in found} | earlier)
    its_orders = orders.of_tasks([each.task_row for each in found if each.task_row])
    found = [next(a for a in sales[each.sale_id].alerts if a.id == each.id) for each in found]
    return sorted((_question(alert, sales, its_orders) for alert in found), key=lambda q: q.id)


def _question(
    alert: Alert, sales: dict[int, StoredSale], its_orders: dict[int, list[Order]]
) -> Question:
    sale = sales[alert.sale_id]
    task = next((each for each in sale.tasks if each.id == alert.task_row), sale.task)
    own = its_orders.get(alert.task_row or 0, [])
    meant = [o for o in own if o.id == alert.order_id] or [o for o in own if o.stands]
    earlier, lines = None, []
    if alert.code == "maybe_same":
        earlier = stored.meant_by(sales[alert.facts["earlier"]], sales)
        lines = [
            each
            for each in sales.values()
            if each.id < sale.id and not each.same_as_id
            if each.wish.reference == earlier.wish.reference != ""
        ]
    return Question(
        alert.id, alert, sale, task, meant[-1] if meant else None, earlier, lines[1:] and lines
    )


def as_shown(sale: StoredSale) -> Statement:
    return sale.wish._replace(status=CANCEL) if sale.is_canceled else sale.wish
