"""A sale as it is stored: what was said of it, what people corrected, its tasks and its alerts."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from models import database
from models.access.writing import Write
from models.clock import Instant
from models.products import variants
from models.sales.rows import CANCEL, Statement
from models.statements import Record
from models.tasks import alerts, tasks, wordings
from models.tasks.alerts import Alert
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED
from models.tasks.tasks import Task
from models.tasks.wordings import Wording
from models.text import to_json

FIRST_STORE = 1
# What stands for an erased note, and before the digest that stands for an erased address.
ERASED = "\u2400"

_OWN = ("id", "created_at", "store", "variant_id", "same_as_id", "listed_in", "is_whole_order")
_AS_JSON = ("statement", "corrected", "typed", "again", "wordings")
# For queries, and for the gate. `following` works them out.
WORKED_OUT = (
    *("reference", "line", "sku", "title", "sold_variant", "quantity", "ship_to", "wish"),
    *("canceled", "counts", "amount", "customer_refunded", "fee", "sold_at", "ship_by"),
    *("currency", "rate", "fee_percent"),
)
_COLUMNS = (*_OWN, *_AS_JSON, *WORKED_OUT)


@dataclass(eq=False, slots=True)
class StoredSale:
    id: int
    created_at: Instant
    store: int = FIRST_STORE
    variant_id: int | None = None  # None until the catalog has been asked, and after a change.
    same_as_id: int | None = None  # An admin has said that its row is this earlier sale's.
    listed_in: int | None = None  # The key of the last file that had it.
    is_whole_order: bool = False  # Its row is of an order whose items are in another file.
    record: Record = field(default_factory=Record)
    corrected: dict[str, Any] = field(default_factory=dict)  # People's word on the statement,
    typed: dict[str, Any] = field(default_factory=dict)  # and by part, on what is bought for it.
    again: dict[str, Any] = field(default_factory=dict)  # Its latest resend, exchange or return.
    wordings: list[Wording] = field(default_factory=list)  # Lists' words for it, the latest last.
    worked_out: tuple[Any, ...] = ()
    tasks: list[Task] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    new_keys: list[int] = field(default_factory=list)
    as_loaded: tuple[Any, ...] = ()  # Empty while it is new.

    @property
    def wish(self) -> Statement:
        """What the customer last asked for, as far as anyone here knows."""
        values = self.record.said | self.corrected
        for name in ("ship_to", "note"):
            if values.get(name, "").startswith(ERASED):
                del values[name]
        return Statement(**values)

    @property
    def is_canceled(self) -> bool:
        """A refund of the whole amount cancels it too, unless a person has said otherwise."""
        if "status" in self.corrected:
            return bool(self.corrected["status"] == CANCEL)
        said = self.record.said | self.corrected if self.corrected else self.record.said
        is_refunded = "refunded" in said and 0 < said.get("amount", 0) <= said["refunded"]
        return bool(said.get("status") == CANCEL or is_refunded)

    @property
    def is_wanted(self) -> bool:
        is_shipped = self.corrected.get("is_shipped", self.record.said.get("is_shipped"))
        return not (self.is_canceled or is_shipped or self.same_as_id)

    @property
    def round(self) -> int:
        """0 for the first purchase, and one more for each reshipment or exchange."""
        return int(self.again.get("round", 0))

    @property
    def living(self) -> list[Task]:
        return [task for task in self.tasks if task.status not in ABANDONED]

    @property
    def task(self) -> Task | None:
        """Its newest live task, or else its last try."""
        return (self.living or self.tasks)[-1] if self.tasks else None

    @property
    def known_as(self) -> list[Wording]:
        """The words by which a row may find it, the current ones last."""
        if self.record.said.get("sold_variant"):  # A task's colour and size are the supplier's.
            return self.wordings
        # A task whose address was erased does not pass for one that never had an address.
        listed = {*self.wordings, *(each._replace(address="") for each in self.wordings)}
        return [w for task in self.tasks if (w := wording_of(task)) not in listed] + self.wordings

    @property
    def is_changed(self) -> bool:
        """In anything that a task could follow, since it was loaded."""
        is_asked = any(alert.state != alert.stored_state for alert in self.alerts)
        return is_asked or self.as_loaded[-len(WORKED_OUT) :] != self.worked_out

    def alert(self, code: str, **facts: Any) -> None:
        """For something that has just happened, whatever was answered the last time it did."""
        for earlier in self.alerts:
            if earlier.code == code and earlier.state == alerts.ANSWERED:
                earlier.state = alerts.OVER
        alerts.update(self.alerts, [Alert(code, self.id, facts)])

    def may_be(self, earlier: "StoredSale", stops_it: bool = True) -> None:
        """A row in other words may be a change of the earlier sale, which then has to wait too."""
        doubt = Alert("maybe_same", self.id, {"earlier": earlier.id})
        self.alerts.append(doubt)
        if stops_it:
            doubt.other_id = earlier.id
            earlier.alerts.append(doubt)

    def row(self) -> tuple[Any, ...]:
        own = (self.id, self.created_at, self.store, self.variant_id, self.same_as_id)
        kept = (_dump(self.corrected), _dump(self.typed), _dump(self.again))
        return (
            *(*own, self.listed_in, self.is_whole_order, self.record.dump(), *kept),
            *(wordings.dump(self.wordings), *self.worked_out),
        )


def wording(said: Statement) -> Wording:
    color, size = (
        variants.split(said.sold_variant) if said.sold_variant else (said.color, said.size)
    )
    named = (said.reference, said.title, said.goods_id or said.goods_url, color, size)
    return wordings.of(*named, said.quantity, said.ship_to, said.line, said.sku, said.listing)


def wording_of(task: Task) -> Wording:
    return wording(statement_of(task.draft)._replace(line=task.line, sku=task.sku))


def statement_of(draft: Draft) -> Statement:
    return Statement(**draft._asdict())


def load(ids: Collection[int]) -> dict[int, StoredSale]:
    """By id, with the sales that they are the same as, or may be."""
    found: dict[int, StoredSale] = {}
    wanted, texts = set(ids), slice(len(_OWN), len(_OWN) + len(_AS_JSON))
    by_id: dict[int, Alert] = {}  # Two sales that share an alert share one object.
    while wanted:
        for row in database.rows_among(
            f"SELECT {', '.join(_COLUMNS)} FROM sale WHERE id IN ({{}})", wanted
        ):
            statement, corrected, typed, again, listed = row[texts]
            sale = found[row[0]] = StoredSale(*row[: texts.start])
            sale.record, sale.wordings = Record.load(statement), wordings.load(listed)
            sale.corrected, sale.typed, sale.again = _load(corrected), _load(typed), _load(again)
            sale.worked_out, sale.as_loaded = row[texts.stop :], row
        for task in tasks.having("sale_id", wanted):
            found[task.sale_id].tasks.append(task)
        for sale_id, its in alerts.of_sales(wanted).items():
            if sale_id in wanted:
                found[sale_id].alerts = [by_id.setdefault(each.id, each) for each in its]
        related = {found[sale_id].same_as_id for sale_id in wanted}
        related.update(*((a.sale_id, a.other_id) for a in by_id.values() if a.state != "ANSWERED"))
        wanted = {each for each in related if each} - found.keys()
    return found


def of_orders(
    project_id: int, references: Iterable[str], also: Iterable[int] = ()
) -> dict[int, StoredSale]:
    """The lines of these orders, in any store, and `also` some sales by their ids."""
    named = (wording(Statement(reference=each)) for each in references if each)
    return load({*under(project_id, set(map(wordings.reference_key, named))), *also})


def one(sale_id: int) -> StoredSale:
    return load([sale_id])[sale_id]


def meant_by(sale: StoredSale, loaded: dict[int, StoredSale]) -> StoredSale:
    while sale.same_as_id:
        sale = loaded[sale.same_as_id]
    return sale


def under(project_id: int, keys: Collection[int], after: int = 0) -> set[int]:
    """The sales that are stored under any of the keys."""
    sql = "SELECT sale_id FROM sale_key WHERE project_id = ? AND sale_id > ? AND key IN ({})"
    return {sale_id for (sale_id,) in database.rows_among(sql, keys, project_id, after)}


def next_id() -> int:
    """For a new sale. It is free until someone else writes one."""
    return database.next_id("sale")


def save(tx: Write, rows: Sequence[tuple[StoredSale, tuple[Any, ...]]]) -> list[int]:
    """Write sales, each with its `row()`. Returns those whose worked-out values are new."""
    new = [
        (tx.project_id, "reference" not in s.record.said, *row)
        for s, row in rows
        if not s.as_loaded
    ]
    database.insert_many("sale", ("project_id", "came_unreferenced", *_COLUMNS), new)
    changed = [(*row[1:], sale.id) for sale, row in rows if sale.as_loaded not in ((), row)]
    columns = ", ".join(f"{name} = ?" for name in _COLUMNS[1:])
    database.execute_many(f"UPDATE sale SET {columns} WHERE id = ?", changed)
    for are_new in (True, False):
        some = (sale for sale, _ in rows if are_new != bool(sale.as_loaded))
        _add_keys(tx, some, are_new)
    return [sale.id for sale, _ in rows if sale.is_changed]


def _add_keys(tx: Write, some: Iterable[StoredSale], are_new: bool) -> None:
    rows = [(tx.project_id, key, sale.id) for sale in some for key in set(sale.new_keys)]
    rows.sort(key=itemgetter(1))  # An index takes its entries fastest in their order.
    database.insert_many("sale_key", ("project_id", "key", "sale_id"), rows, or_skip=not are_new)


def _dump(values: dict[str, Any]) -> str:
    return to_json(values) if values else ""


def _load(stored: str) -> dict[str, Any]:
    return json.loads(stored) if stored else {}
