"""The writes that an import of sales or purchases comes to, gathered while its rows are decided."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from models.access.writing import Write
from models.buying import stopping
from models.imports import cancellations
from models.imports.matching import Match
from models.imports.offers import Offer
from models.products.catalog import Catalog
from models.tasks import sales, store, tasks, wordings
from models.tasks.fields import Draft
from models.tasks.sales import Known
from models.tasks.store import Prepared
from models.tasks.tasks import Task


class Addition(NamedTuple):
    match: Match
    draft: Draft
    variant_id: int | None
    columns: dict[str, Any]
    beside: Task | None = None  # The earlier task that it may be.
    after: Task | None = None  # The abandoned task whose sale it tries again.


class Relisted(NamedTuple):
    """A known sale that this list has too."""

    offer: Offer
    matched: Known  # The sale, or an alias of it.
    sale: Known
    is_resized: bool


@dataclass
class Work:
    catalog: Catalog
    additions: list[Addition] = field(default_factory=list)
    filled: dict[Task, Draft] = field(default_factory=dict)
    amended: dict[Task, Draft] = field(default_factory=dict)
    held: dict[Task, tuple[str, str]] = field(default_factory=dict)  # With the reason and its text.
    other_variant: set[Task] = field(default_factory=set)  # Among the amended.
    variants: dict[int, tuple[str, int | None]] = field(default_factory=dict)  # By sale, as sold.
    needless: list[Task] = field(default_factory=list)
    canceled_sales: list[int] = field(default_factory=list)
    canceled_lines: list[Offer] = field(default_factory=list)  # Those of no sale.
    relisted: list[Relisted] = field(default_factory=list)
    prepared: dict[tuple[int, Draft], Prepared] = field(default_factory=dict)

    def prepare(self) -> None:
        """Do the slow work, so that none of it is left for when the write lock is held."""
        for addition in self.additions:
            self._prepared(addition)

    def do(self, tx: Write, import_id: int) -> None:
        self.catalog.save()
        edits = [store.Edit(task, draft._asdict()) for task, draft in self.filled.items()]
        store.update(tx, "task.edited", edits)
        stopping.amend(tx, self.amended, self.other_variant)
        for sale_id, (sold_variant, variant_id) in self.variants.items():
            sales.update([sale_id], sold_variant=sold_variant, variant_id=variant_id)
        now = tasks.keyed([task.id for task in self.held])
        stopping.hold(tx, {now[task.id]: reason for task, reason in self.held.items()})
        stopping.cancel(tx, self.needless, "not_needed")
        stopping.cancel_sales(tx, self.canceled_sales)
        cancellations.remember(tx, self.canceled_lines)
        self._remember_wordings(tx, import_id)

        # A row that repeats a new one is held beside that row's task, so it goes in after it.
        first = [each for each in self.additions if each.beside or not each.match.repeats]
        inserted = self._insert(tx, import_id, first)
        made = {each.match: task for each, task in zip(first, inserted, strict=True)}
        later = [
            each._replace(beside=made[each.match.repeats])
            for each in self.additions
            if each.match.repeats and not each.beside
        ]
        self._insert(tx, import_id, later)

    def touched_sales(self) -> set[int]:
        """The sales whose outcome depends on how far their buying has come."""
        earlier = (task for each in self.additions if (task := each.beside or each.after))
        changed = (*self.filled, *self.amended, *self.held, *self.needless, *earlier)
        return {*self.canceled_sales, *(task.sale_id for task in changed)}

    def _prepared(self, addition: Addition) -> Prepared:
        offer, draft = addition.match.offer, addition.draft
        if not (prepared := self.prepared.get((offer.row, draft))):
            listed = wordings.dump([offer.wording])
            sale = sales.New(offer.sold, offer.draft.quantity, listed, offer.keys)
            prepared = self.prepared[offer.row, draft] = store.prepare(draft, sale)
        return prepared

    def _insert(self, tx: Write, import_id: int, additions: Sequence[Addition]) -> list[Task]:
        drafts = []
        for each in additions:
            prepared = self._prepared(each)
            if each.columns:
                sale = prepared.sale._replace(variant_id=each.variant_id)
                prepared = prepared._replace(sale=sale, columns=each.columns)
            if each.beside:
                prepared = prepared.in_doubt(each.beside, each.match.doubt)
            drafts.append(prepared.as_retry_of(each.after) if each.after else prepared)
        if not drafts:
            return []
        return store.insert(
            tx, drafts, import_id=import_id, action="task.imported", import_number=import_id
        )

    def _remember_wordings(self, tx: Write, import_id: int) -> None:
        """From now on each sale is known by these words too, and they are no longer news."""
        unreferenced = [each.matched.id for each in self.relisted if not each.offer.draft.reference]
        sales.update(unreferenced, listed_in=import_id)
        reworded = [
            (matched, offer)
            for offer, matched, *_ in self.relisted
            if offer.wording not in matched.listed
        ]
        sales.set_wordings({sale.id: [*sale.listed, offer.wording] for sale, offer in reworded})
        sales.add_keys(tx, ((sale.id, offer.keys) for sale, offer in reworded))
        figures = {}
        for offer, _, sale, is_resized in self.relisted:
            stored, said = (sale.quantity, sale.amount), (offer.draft.quantity, offer.sold.amount)
            pairs = zip(*((said, stored) if is_resized else (stored, said)), strict=True)
            best = tuple(second if first is None else first for first, second in pairs)
            if best != stored:
                figures[sale.id] = best
        sales.set_figures(figures)
