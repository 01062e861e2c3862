"""Which alerts a sale should have, as it and its tasks now stand."""

from collections.abc import Collection, Iterator, Mapping

from models import statements
from models.sales import drafting, hearing
from models.sales.drafting import Need
from models.sales.rows import EXCHANGE, REFUND, REFUND_ASKED, Statement
from models.sales.stored import StoredSale
from models.tasks import alerts
from models.tasks.alerts import ASLEEP, OPEN, OVER, Alert
from models.tasks.states import ABANDONED, CANCELED, DRAFT, FAILED, IN_TIME
from models.tasks.tasks import Task

# These are worked out anew each time, and end by themselves once their cause has gone.
_WORKED_OUT = (
    *("which_is_newer", "other_half", "refund_asked", "refund_unknown", "exchange_asked"),
    *("canceled_after_order", "changed_after_order", "twin_ordered", "unbought", "own_stock"),
)
# Something that happened raises these, and only an answer ends them.
_HOLDS = ("maybe_same", "maybe_canceled", "maybe_bought", "sale_changed")
# A sale that comes with one of these gets no draft until it is answered.
_BEFORE_ANY_DRAFT = ("other_half", "refund_asked", "refund_unknown")


def update(
    sale: StoredSale, wish: Statement, needs: Mapping[str, Need], retried: Collection[str]
) -> None:
    raised = [*_of_sale(sale, wish, needs), *_of_tasks(sale, wish, needs, retried)]
    raised = [] if sale.same_as_id else raised
    if raised or sale.alerts:
        own = [each for each in sale.alerts if each.sale_id == sale.id]
        alerts.update(sale.alerts, raised, [each for each in own if each.code in _WORKED_OUT])


def comes_first(sale: StoredSale) -> bool:
    return any(alert.is_open and alert.code in _BEFORE_ANY_DRAFT for alert in sale.alerts)


def rest(sale: StoredSale, is_being_bought: bool) -> None:
    """Nobody is asked about a sale that nobody is buying, until somebody is again."""
    for alert in sale.alerts:
        if alert.sale_id != sale.id or alert.state not in (OPEN, ASLEEP):
            continue
        if alert.code in _HOLDS:
            # A row that is canceled or shipped matters for what it may say of the earlier sale.
            matters = is_being_bought or (alert.other_id and not (sale.is_wanted and sale.tasks))
            alert.state = OVER if sale.same_as_id else OPEN if matters else ASLEEP
        elif alert.code == "new_note" and not is_being_bought:
            alert.state = OVER


def _of_sale(sale: StoredSale, wish: Statement, needs: Mapping[str, Need]) -> Iterator[Alert]:
    if names := hearing.in_question(sale):
        offered = [statements.digest(n, hearing.key(n, sale.record.disputed[n])) for n in names]
        yield Alert("which_is_newer", sale.id, {"offered": sorted(offered)})
    if not sale.is_wanted:
        return
    if sale.is_whole_order:
        yield Alert("other_half", sale.id)
    elif wish.status == REFUND_ASKED:
        # With a later time in its row, it may be another request than the one that was answered.
        yield Alert("refund_asked", sale.id, {"at": sale.record.age.own_event})
    elif wish.status == EXCHANGE and not sale.again.get("is_exchange"):
        yield Alert("exchange_asked", sale.id)
    elif _may_be_for_units(sale, wish) if wish.refunded else wish.status == REFUND:
        yield Alert("refund_unknown", sale.id, {"refunded": wish.refunded})
    elif not (needs or sale.record.said.get("is_shipped")) and _is_unbought(sale):
        yield Alert("own_stock", sale.id)


def _may_be_for_units(sale: StoredSale, wish: Statement) -> bool:
    """The price of one in three may be a discount, or may mean that only two are wanted."""
    is_large = (wish.refunded or 0) * (wish.quantity or 1) >= (wish.amount or 0)
    is_answered = not sale.corrected.keys().isdisjoint(("refunded", "status"))
    return is_large and _is_unbought(sale) and not is_answered


def _is_unbought(sale: StoredSale) -> bool:
    return all(task.status in (*IN_TIME, *ABANDONED) for task in sale.tasks)


def _of_tasks(
    sale: StoredSale, wish: Statement, needs: Mapping[str, Need], retried: Collection[str]
) -> Iterator[Alert]:
    if not sale.tasks:
        return
    need = drafting.any_need(sale, wish, needs)
    tries: dict[str, list[Task]] = {}
    for task in sale.tasks:
        if task.round == sale.round:
            tries.setdefault(task.part, []).append(task)
    for part, its in tries.items():
        living = [task for task in its if task.status not in ABANDONED]
        late = [task for task in living if task.status not in IN_TIME]
        is_needed = part in needs and part not in retried and "returned" not in sale.again
        # A reshipment that was called off leaves the sale with the purchase before it.
        last = [t for t in sale.tasks if t.part == part and not (t.round and t.status == CANCELED)]
        if is_needed and not living and last and last[-1].status == FAILED:
            yield Alert("unbought", sale.id, {}, last[-1].id)
        for task in living:
            if task not in late and late:
                yield Alert("twin_ordered", sale.id, {"twin": late[0].task_id}, task.id)
            elif task in late and sale.is_canceled:
                yield Alert("canceled_after_order", sale.id, {}, task.id)
            elif task in late and sale.is_wanted and (facts := _changed(task, need)):
                yield Alert("changed_after_order", sale.id, facts, task.id)
            if task.status != DRAFT and _has_new_note(sale, task, wish):
                sale.alert("new_note", note=statements.digest("note", wish.note))


def _changed(task: Task, need: Need) -> dict[str, object]:
    names = drafting.changes(task.wish, wished := drafting.wish_of(need))
    then, ship_to = task.ship_to, need.wish.ship_to
    # A blank is an address that was erased or never given, and contradicts nothing.
    names += ["ship_to"] if then and ship_to and not drafting.is_same_place(then, ship_to) else []
    now = f"{wished}\t{hearing.key('ship_to', ship_to)}" if names else ""
    return {"fields": names, "now": statements.digest("wish", now)} if names else {}


def _has_new_note(sale: StoredSale, task: Task, wish: Statement) -> bool:
    """After the order, a list's own remarks ask nothing, and neither does any after shipping."""
    is_heeded = task.status in IN_TIME or (wish.of_shop and not sale.record.said.get("is_shipped"))
    return is_heeded and bool(wish.note) and wish.note != task.note and not task.is_erased
