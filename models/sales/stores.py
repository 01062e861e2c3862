"""Stores: a project's storefronts. They share its products and people."""

from collections.abc import Collection, Mapping
from decimal import ROUND_HALF_UP, Decimal
from itertools import chain, count
from typing import NamedTuple

from models import clock, database, money
from models.access.writing import Write
from models.money import Fen
from models.sales.rows import Statement
from models.sales.stored import FIRST_STORE, StoredSale
from models.tasks import wordings
from models.tasks.tables import Sale, StoreRow


class Store(NamedTuple):
    number: int  # Within its project. The first needs no row until something is said of it.
    name: str = ""
    version: int = 0
    hours_to_ship: int = 48
    fee: str = ""  # In percent, for files that give none.
    currency: str = ""  # Blank for yuan.
    rate: str = ""  # Yuan for one unit of it.

    def ship_by(self, sale: StoredSale, wish: Statement) -> clock.Instant | None:
        """No platform holds a purchase list, or a reshipment, to a time."""
        if sale.again:
            return None
        usual = (wish.sold_at or sale.created_at) + self.hours_to_ship * clock.HOUR
        return wish.ship_by or (usual if wish.of_shop else None)

    def in_yuan(self, wish: Statement) -> tuple[Fen | None, Fen, Fen]:
        """A sale's amount, refund and fee. In a currency with no rate, it has no amount."""
        amount, refunded, fee = wish.amount, wish.refunded or 0, wish.fee
        currency = wish.currency or self.currency
        if amount is None or (currency and not (currency == self.currency and self.rate)):
            return None, 0, 0
        if fee is None:
            fee = _times(max(amount - refunded, 0), self.fee, per=100) if self.fee else 0
        if currency:
            amount, refunded, fee = (_times(each, self.rate) for each in (amount, refunded, fee))
        return amount, refunded, fee


def every(project_id: int) -> dict[int, Store]:
    sql = f"SELECT {', '.join(Store._fields)} FROM store WHERE project_id = ? ORDER BY number"
    found = {row[0]: Store(*row) for row in database.rows(sql, project_id)}
    return {FIRST_STORE: Store(FIRST_STORE)} | found


def numbers(project_id: int, names: Collection[str], first_is_free: bool = True) -> dict[str, int]:
    """By name. A new name goes to the first store while that is free, and else to a new store."""
    if not (wanted := sorted(filter(None, names))):
        return {}
    stores = every(project_id)
    known = {wordings.plain(each.name): number for number, each in stores.items() if each.name}
    first = [FIRST_STORE] * (first_is_free and not stores[FIRST_STORE].name)
    free = chain(first, count(max(stores) + 1))
    for name in map(wordings.plain, wanted):
        known[name] = known.get(name) or next(free)
    return {name: known[wordings.plain(name)] for name in wanted}


def first_has_sales(project_id: int) -> bool:
    return Sale.select().where(Sale.project == project_id, Sale.store == FIRST_STORE).exists()


def add(tx: Write, named: Mapping[str, int]) -> None:
    """Store those of `numbers` that are new."""
    stores = every(tx.project_id) if named else {}
    for name, number in named.items():
        if not (store := stores.get(number, Store(number))).name:
            stores[number] = store._replace(name=name)
            save(tx, stores[number])


def save(tx: Write, store: Store) -> None:
    StoreRow.delete().where(
        StoreRow.project == tx.project_id, StoreRow.number == store.number
    ).execute()
    StoreRow.insert(
        project=tx.project_id, **store._asdict() | {"version": store.version + 1}
    ).execute()
    tx.audit("store.saved", name=store.name)


def _times(fen: Fen, factor: str, per: int = 1) -> Fen:
    return min(int((fen * Decimal(factor) / per).quantize(1, ROUND_HALF_UP)), money.MOST)
