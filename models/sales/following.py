"""Bringing tasks into line with their sales. Whatever changes a sale or a source ends here.

`plan` decides and `apply` writes, so that an import can do its slow work before the write lock.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from models import database
from models.access.writing import Write
from models.buying.tables import AuthorizationStatus
from models.products import catalog
from models.products.catalog import Catalog, Entry
from models.sales import concerns, drafting, steps, stored, stores
from models.sales.drafting import Need
from models.sales.steps import Case, Steps
from models.sales.stored import StoredSale
from models.sales.stores import Store
from models.tasks import alerts, authorizations, earnings, store, tasks, troubles
from models.tasks.states import DRAFT
from models.tasks.store import Edit
from models.tasks.tasks import Task


@dataclass
class Plan:
    sales: Sequence[StoredSale]
    products: Catalog  # With those that are new.
    steps: Steps
    drafts: list[store.Prepared] = field(default_factory=list)
    rows: list[tuple[StoredSale, tuple[Any, ...]]] = field(default_factory=list)

    def prepare(self) -> None:
        """The slow work that a preview does not need."""
        if not self.rows:
            new = (each for its in self.steps.new.values() for each in its)
            self.drafts = [store.prepare(each.draft, each.columns) for each in new]
            self.rows = [(sale, sale.row()) for sale in self.sales]


def follow(tx: Write, sales: Iterable[StoredSale], **details: Any) -> Steps:
    """For sales that were loaded in this write, and perhaps changed since."""
    apply(tx, planned := plan(tx.project_id, list(sales)), **details)
    return planned.steps


def follow_tasks(tx: Write, some: Iterable[Task]) -> Steps:
    ids = {task.sale_id for task in some}
    return follow(tx, stored.load(ids).values()) if ids else Steps()


def withdraw(
    tx: Write, action: str, some: Sequence[Task], status: AuthorizationStatus, **columns: Any
) -> None:
    """End authorizations. The drafts are worked out anew, since their sources may have changed."""
    follow_tasks(tx, authorizations.withdraw(tx, action, some, status, **columns))


def recall(tx: Write, some: Sequence[Task], reason: str) -> None:
    withdraw(tx, "task.revoked", some, AuthorizationStatus.REVOKED, **tasks.because(reason))


def needs_of(sales: Collection[StoredSale]) -> dict[int, dict[str, Need]]:
    """By sale and part, whether or not the sale is still wanted."""
    entries = _entries(sales)
    return {s.id: drafting.needs(s, s.wish, entries.get(drafting.variant_of(s))) for s in sales}


def plan(
    project_id: int, sales: Sequence[StoredSale], again: Mapping[int, Collection[str]] = {}
) -> Plan:
    """`again` has, by sale, the parts that a person wants tried again."""
    wishes = {sale: sale.wish for sale in sales}
    unplaced = {
        sale: named
        for sale, wish in wishes.items()
        if not (sale.variant_id or sale.is_whole_order)
        if (named := drafting.named(wish)) and sale.is_wanted
    }
    products, entries = Catalog(project_id, set(unplaced.values())), _entries(sales)
    for sale, named in unplaced.items():
        entry, variant = products.find(named)
        sale.variant_id, entries[variant.id] = variant.id, entry
    its_store, cases = stores.every(project_id), []
    for sale, wish in wishes.items():
        product, retried = entries.get(drafting.variant_of(sale)), again.get(sale.id, ())
        case = Case.of(sale, wish, product, its_store.get(sale.store) or Store(sale.store))
        concerns.update(sale, wish, case.needs, retried)
        starting = steps.to_start(case, retried)
        concerns.rest(sale, is_being_bought=bool(case.wished and (starting or case.living)))
        cases.append((case, starting))
    # Only now, since an alert of one sale can stop another.
    found, trouble_of = Steps(), troubles.finder(project_id)
    for case, starting in cases:
        steps.add(found, case, starting, trouble_of)
    return Plan(sales, products, found)


def apply(
    tx: Write, planned: Plan, action: str = "task.created", ids: Sequence[str] = (), **details: Any
) -> list[Task]:
    """Returns the new tasks. `action` and `details` are for their history."""
    planned.prepare()
    todo = planned.steps
    planned.products.save()
    refigured = stored.save(tx, planned.rows)
    now: dict[int, Task] = {}  # The tasks that have moved since they were read.

    def move(action: str, edits: Iterable[Edit], **details: Any) -> None:
        current = [edit._replace(task=now.get(edit.task.id, edit.task)) for edit in edits]
        now.update((task.id, task) for task in store.update(tx, action, current, **details))

    for reason in {reason for _, reason in todo.recalled.values()}:
        some = [task for task, its in todo.recalled.values() if its == reason]
        status, because = AuthorizationStatus.REVOKED, tasks.because(reason)
        now |= {
            t.id: t for t in authorizations.withdraw(tx, "task.revoked", some, status, **because)
        }
    move("task.uncanceled", (Edit(task, tasks.NO_REASON) for task in todo.revived.values()))
    move("task.canceled", (Edit(task, tasks.because(why)) for task, why in todo.canceled.values()))
    edits = {row: now.get(row, edit.task).status == DRAFT for row, edit in todo.edited.items()}
    move("task.edited", (todo.edited[row] for row in edits if edits[row]), **details)
    move("task.refreshed", (todo.edited[row] for row in edits if not edits[row]))
    store.mark(todo.marked)
    made = store.insert(tx, planned.drafts, action, ids, **details)
    alerts.save(tx, (alert for sale in planned.sales for alert in sale.alerts))
    earnings.follow([*refigured, *todo.new])
    return made


def _entries(sales: Iterable[StoredSale]) -> dict[int | None, Entry]:
    """Each sale's product, by the id of its variant."""
    variant_ids = {variant_id for sale in sales if (variant_id := drafting.variant_of(sale))}
    sql = "SELECT id, product_id FROM variant WHERE id IN ({})"
    product_of = dict(database.rows_among(sql, variant_ids))
    found = catalog.entries(set(product_of.values())) if product_of else {}
    return {variant_id: found[product_id] for variant_id, product_id in product_of.items()}
