"""Sales: what was sold, as against the tasks that try to buy it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from models import clock, database, money, text
from models.access.writing import Write
from models.chunks import chunked
from models.rules import Rule
from models.tasks import earnings, fields, tasks, wordings
from models.tasks.fields import Draft
from models.tasks.states import ABANDONED
from models.tasks.tables import Sale
from models.tasks.tasks import Task
from models.tasks.wordings import Wording

RULES: dict[str, Rule] = {
    "line": fields.order_number,
    "sku": partial(text.line, limit=100),
    "listing": fields.order_number,
    "sold_variant": partial(text.label, limit=200),
}


class Sold(NamedTuple):
    """What a row says of its sale, beyond what a draft holds."""

    line: str = ""
    sku: str = ""
    listing: str = ""  # The product's id on the sales platform.
    sold_variant: str = ""
    color: str = ""  # The two parts of the sold variant.
    size: str = ""
    amount: money.Fen | None = None
    of_shop: bool = False  # The row is from a sales export, not from a purchase list.


class New(NamedTuple):
    """A sale that is about to be stored, with its first task."""

    sold: Sold
    quantity: int | None
    wordings: str
    keys: list[int]
    variant_id: int | None = None
    doubt_id: int | None = None


@dataclass(eq=False)
class Known:
    """A stored sale, with all that a row is compared with."""

    id: int
    created_at: clock.Instant
    line: str
    sku: str
    sold_variant: str
    quantity: int | None
    amount: money.Fen | None
    canceled: bool
    variant_id: int | None
    listed_in: int | None
    doubt_id: int | None
    is_alias: bool
    listed: list[Wording]
    tasks: list[Task] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)  # As listed, and as its tasks stand.

    @property
    def living(self) -> list[Task]:
        return [task for task in self.tasks if task.status not in ABANDONED]

    @property
    def task(self) -> Task:
        """Its live task, or else its last try."""
        return (self.living or self.tasks)[-1]


def wording(draft: Draft | Task, sold: Sold) -> Wording:
    color, size = (sold.color, sold.size) if sold.sold_variant else (draft.color, draft.size)
    return wordings.of(
        draft.reference,
        draft.title,
        draft.goods_id or draft.goods_url,
        color,
        size,
        draft.quantity,
        draft.ship_to,
        sold.line,
        sold.sku,
        sold.listing,
    )


def wording_of(task: Task) -> Wording:
    return wording(task, Sold(task.line, task.sku))


def typed(draft: Draft) -> New:
    """The sale of a draft that no list has had, which is known by whatever its task says."""
    return New(Sold(), draft.quantity, wordings.dump([]), wording(draft, Sold()).own_keys())


def insert(tx: Write, new: Sequence[tuple[Draft, New]], import_id: int | None) -> range:
    ids = database.next_ids("sale", len(new))
    columns = ("id", "project_id", "created_at", "listed_in", "canceled", "is_alias", "reference")
    columns_sold = ("title", "line", "sku", "sold_variant", "amount")
    shared = (tx.project_id, tx.now, import_id, False, False)
    rows = [
        (
            *(id_, *shared, draft.reference, draft.title),
            *(sold.line, sold.sku, sold.sold_variant, sold.amount, quantity, listed, *links),
        )
        for id_, (draft, (sold, quantity, listed, _, *links)) in zip(ids, new, strict=True)
    ]
    rest = ("quantity", "wordings", "variant_id", "doubt_id")
    database.insert_many("sale", (*columns, *columns_sold, *rest), rows)
    keys = ((id_, set(sale.keys)) for id_, (_, sale) in zip(ids, new, strict=True))
    add_keys(tx, keys, are_new=True)
    return ids


def add_keys(
    tx: Write, keys: Iterable[tuple[int, Iterable[int]]], *, are_new: bool = False
) -> None:
    rows = [(tx.project_id, key, sale_id) for sale_id, its in keys for key in its]
    rows.sort(key=itemgetter(1))  # An index takes its entries fastest in their order.
    database.insert_many("sale_key", ("project_id", "key", "sale_id"), rows, or_skip=not are_new)


def update(sale_ids: Iterable[int], **columns: Any) -> None:
    for some in chunked(sale_ids, 1000):
        Sale.update(**columns).where(Sale.id.in_(some)).execute()
        if columns.keys() & {"amount", "canceled", "doubt"}:
            earnings.follow(some)


def set_wordings(by_sale: Mapping[int, list[Wording]]) -> None:
    rows = [(wordings.dump(listed), sale_id) for sale_id, listed in by_sale.items()]
    database.execute_many("UPDATE sale SET wordings = ? WHERE id = ?", rows)


def set_figures(by_sale: Mapping[int, Sequence[int | None]]) -> None:
    """Give each sale a quantity and an amount."""
    rows = [(quantity, amount, sale_id) for sale_id, (quantity, amount) in by_sale.items()]
    database.execute_many("UPDATE sale SET quantity = ?, amount = ? WHERE id = ?", rows)
    earnings.follow(by_sale)


def under(project_id: int, keys: Collection[int], after: int = 0) -> set[int]:
    """The sales that are stored under any of the keys."""
    sql = "SELECT sale_id FROM sale_key WHERE project_id = ? AND sale_id > ? AND key IN ({})"
    return {sale_id for (sale_id,) in database.rows_among(sql, keys, project_id, after)}


def load(ids: Collection[int]) -> dict[int, Known]:
    """By id. With an alias comes the sale that it stands for."""
    sql = """SELECT id, created_at, line, sku, sold_variant, quantity, amount, canceled, variant_id,
                 listed_in, doubt_id, is_alias, wordings FROM sale WHERE id IN ({})"""
    found: dict[int, Known] = {}
    for *values, listed in database.rows_among(sql, ids):
        found[values[0]] = Known(*values, *[wordings.load(listed)])
    its_tasks = defaultdict(list)
    for task in tasks.having("sale_id", found):
        its_tasks[task.sale_id].append(task)
    for sale in found.values():
        sale.tasks = its_tasks[sale.id]
        # Where the sold variant is known, a task's colour and size are only the supplier's words.
        as_they_stand = () if sale.sold_variant else map(wording_of, sale.tasks)
        # A task whose address was erased does not pass for one that never had an address.
        erased = {each._replace(address="") for each in sale.listed}
        sale.wordings = list(
            dict.fromkeys([*sale.listed, *(w for w in as_they_stand if w not in erased)])
        )
    meant = {sale.doubt_id for sale in found.values() if sale.is_alias and sale.doubt_id}
    return found | load(missing) if (missing := meant - found.keys()) else found


def remember_addresses(erasing: Sequence[Task]) -> None:
    """Keep the digests of addresses that were typed, which no list's wording has."""
    loaded, grown = load({task.sale_id for task in erasing}), {}
    for task in erasing:
        sale, typed = loaded[task.sale_id], wording_of(task)
        if sale.sold_variant and sale.listed:
            typed = sale.listed[-1]._replace(address=typed.address)
        if typed.address and typed not in sale.listed:
            sale.listed.append(typed)
            grown[sale.id] = sale.listed
    set_wordings(grown)


def meant_by(sale: Known, loaded: dict[int, Known]) -> Known:
    while sale.is_alias and sale.doubt_id:
        sale = loaded[sale.doubt_id]
    return sale
