"""The steps that bring one sale's tasks into line with it. Nothing here reads or writes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from models.clock import Instant
from models.errors import Problem
from models.products.catalog import Entry
from models.sales import concerns, drafting, gate
from models.sales.drafting import Need
from models.sales.rows import Statement
from models.sales.stored import StoredSale
from models.sales.stores import Basis, Store
from models.tasks.fields import Draft
from models.tasks.states import CANCELED, DRAFT, IN_TIME
from models.tasks.store import Edit
from models.tasks.tasks import Task

# A task that was canceled for one of these comes back if its sale is wanted again.
CUSTOMER_CANCELED, NOT_NEEDED = "customer_canceled", "not_needed"


class Case(NamedTuple):
    """A sale, and all that its tasks depend on."""

    sale: StoredSale
    wish: Statement
    needs: Mapping[str, Need]  # Empty if it is not wanted, or is a gift.
    product_id: int | None
    store: Store
    living: list[Task]  # Those of earlier rounds are all bought, and follow nothing any more.
    wished: str  # Blank if it is not wanted. A gift is wanted, and needs nothing.
    ship_by: Instant | None

    @classmethod
    def of(cls, sale: StoredSale, wish: Statement, product: Entry | None, store: Store) -> "Case":
        living = [task for task in sale.living if task.round == sale.round]
        needs, wished = {}, ""
        if sale.is_wanted:
            needs = drafting.needs(sale, wish, product)
            wished = drafting.wish_of(drafting.any_need(sale, wish, needs))
        product_id = product.id if product else None
        return cls(sale, wish, needs, product_id, store, living, wished, store.ship_by(sale, wish))

    @property
    def needs_address(self) -> bool:
        """Only a shop's own restocking may have none."""
        had_one = "ship_to" in self.sale.record.said and "ship_to" not in self.sale.corrected
        return self.wish.of_shop or had_one


class New(NamedTuple):
    draft: Draft
    columns: dict[str, Any]
    obstacles: list[Problem]


@dataclass
class Steps:
    """To be taken in this order. Stored tasks are given by row, and new ones by sale."""

    recalled: dict[int, tuple[Task, str]] = field(default_factory=dict)  # With the reason.
    revived: dict[int, Task] = field(default_factory=dict)
    canceled: dict[int, tuple[Task, str]] = field(default_factory=dict)
    edited: dict[int, Edit] = field(default_factory=dict)
    marked: dict[int, tuple[bool, str]] = field(default_factory=dict)  # `blocked` and `trouble`.
    new: dict[int, list[New]] = field(default_factory=dict)
    lacks_sources: bool = False
    sale_ids: set[int] = field(default_factory=set)  # Those whose steps depend on how far they are.


def to_start(case: Case, retried: Collection[str]) -> dict[str, Task | None]:
    """The parts that get a draft, each with its canceled task if that is to come back.

    A task that failed, or that a person canceled, is tried again only when a person says so.
    """
    sale, living = case.sale, case.living
    last_tries = {task.part: task for task in sale.tasks if task.round == sale.round}
    # A set that gains a part gains it for the sales that nobody has begun to buy.
    may_begin = all(task.status in IN_TIME for task in living) and not concerns.comes_first(sale)
    found: dict[str, Task | None] = {}
    for part in case.needs:
        last = last_tries.get(part)
        if any(task.part == part for task in living):
            continue
        if part in retried or (may_begin and not last):
            found[part] = None
        elif last and last.status == CANCELED and last.reason in (CUSTOMER_CANCELED, NOT_NEEDED):
            found[part] = last
    return found


def add(
    steps: Steps,
    case: Case,
    starting: Mapping[str, Task | None],
    trouble_of: Callable[[Draft], str],
) -> None:
    """Once the sale has its alerts."""
    drafts: list[tuple[str, Task | None]] = [*starting.items()]
    steps.revived.update((task.id, task) for task in starting.values() if task)
    for task in case.living:
        if task.status != DRAFT and not _recall(steps, case, task):
            _refresh(steps, case, task)
        elif task.part in case.needs:
            drafts.append((task.part, task))
        else:
            why = CUSTOMER_CANCELED if case.sale.is_canceled else NOT_NEEDED
            steps.canceled[task.id] = task, "same_sale" if case.sale.same_as_id else why
    for part, draft in drafts:
        _draft(steps, case, case.needs[part], draft, trouble_of)
    sale = case.sale
    sale.worked_out = _worked_out(case, has_drafts=bool(drafts))
    if sale.tasks and (
        sale.is_changed or any(t.id in steps.edited or t.id in steps.marked for t in sale.tasks)
    ):
        steps.sale_ids.add(sale.id)


def _is_as_wished(case: Case, task: Task) -> bool:
    return task.wish == case.wished and drafting.is_same_place(task.ship_to, case.wish.ship_to)


def _recall(steps: Steps, case: Case, task: Task) -> bool:
    """An authorization never changes. It ends if its sale does, or has a question."""
    if task.status in IN_TIME:
        if not _is_as_wished(case, task):
            steps.recalled[task.id] = task, "sale_changed"
        elif any(alert.stops(task.id) for alert in case.sale.alerts):
            steps.recalled[task.id] = task, "has_alert"
    return task.id in steps.recalled


def _refresh(steps: Steps, case: Case, task: Task) -> None:
    """What an authorization does not lock: a message, a deadline, a new virtual number."""
    wish = case.wish
    latest: dict[str, Any] = {"ship_by": case.ship_by}
    if not task.is_erased:
        latest |= {"note": wish.note} if wish.note else {}
        latest |= {"ship_to": wish.ship_to} if _is_as_wished(case, task) else {}
    _edit(steps, task, latest)


def _draft(
    steps: Steps, case: Case, need: Need, task: Task | None, trouble_of: Callable[[Draft], str]
) -> None:
    sale, wish = case.sale, case.wish
    drafting.drop_outdated(sale, need)
    draft = drafting.work_out(need, sale.typed.get(need.part, {}))
    waiting = [alert for alert in sale.alerts if alert.stops(task.id if task else None)]
    trouble = trouble_of(draft)
    obstacles = gate.of(draft, case.needs_address, trouble, waiting)
    if obstacles and obstacles[0].code == "incomplete" and need.variant_id and not waiting:
        steps.lacks_sources |= not need.terms.is_complete
    columns = {
        "wish": case.wished,
        "sku": wish.sku,
        "product_id": case.product_id,
        "store": sale.store,
        "ship_by": case.ship_by,
    }
    mark = bool(obstacles), trouble
    if task:
        _edit(steps, task, draft._asdict() | columns)
        if task.status != DRAFT or (task.blocked, task.trouble) != mark:
            steps.marked[task.id] = mark
    else:
        columns |= {"sale_id": sale.id, "round": sale.round, "part": need.part}
        columns["blocked"], columns["trouble"] = mark
        steps.new.setdefault(sale.id, []).append(New(draft, columns, obstacles))


def _edit(steps: Steps, task: Task, columns: Mapping[str, Any]) -> None:
    if changed := {name: value for name, value in columns.items() if value != getattr(task, name)}:
        steps.edited[task.id] = Edit(task, changed)


def _worked_out(case: Case, has_drafts: bool) -> tuple[Any, ...]:
    """The values for `stored.WORKED_OUT`."""
    sale, wish = case.sale, case.wish
    questions = {each.code for each in sale.alerts if each.is_open and each.sale_id == sale.id}
    questions.discard("own_stock")  # It asks for a parcel, and doubts nothing.
    if not (sale.tasks or has_drafts or questions):
        # Nothing is sent to a sale that has no task, and erasing would not find it.
        for name in ("ship_to", "note"):
            sale.record.said.pop(name, None)
            sale.record.disputed.pop(name, None)
        wish = sale.wish
    is_bought = has_drafts or any(task.status != CANCELED for task in sale.tasks)
    is_gift = not (case.needs or questions)
    # One that was wanted here, and has been shipped with no task, went from the shop's own stock.
    is_sent = bool(sale.variant_id) and not (sale.tasks or sale.is_canceled or sale.same_as_id)
    is_wanted = bool(case.wished)
    counts = (is_wanted or is_sent) and (is_bought or is_gift) and "maybe_same" not in questions
    is_awaited = is_wanted and not sale.record.said.get("is_shipped")
    basis = case.store.basis(wish, Basis.of(sale))
    return (
        *(wish.reference, wish.line, wish.sku, wish.title, wish.sold_variant, wish.quantity),
        wish.ship_to if wish.ship_to or case.needs_address else None,
        *(case.wished, sale.is_canceled, counts, *basis.in_yuan(wish), wish.sold_at),
        *(case.ship_by if is_awaited else None, *basis),
    )
