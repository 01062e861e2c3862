"""Stores: a project's storefronts. They share its products and people."""

from collections.abc import Collection, Mapping
from decimal import ROUND_HALF_UP, Decimal
from itertools import chain, count
from typing import NamedTuple

from models import clock, database, money
from models.access.writing import Write
from models.errors import Invalid, NotFound
from models.money import Fen
from models.sales.rows import Statement
from models.sales.stored import FIRST_STORE, StoredSale
from models.tasks import wordings
from models.tasks.tables import Sale, StoreRow

MOST = 200


class Basis(NamedTuple):
    """What a sale's amounts are figured with."""

    currency: str = ""  # Blank for yuan.
    rate: str = ""
    fee_percent: str = ""

    @classmethod
    def of(cls, sale: StoredSale) -> "Basis":
        return cls(*sale.worked_out[-len(cls._fields) :])

    def in_yuan(self, wish: Statement) -> tuple[Fen | None, Fen, Fen]:
        """A sale's amount, refund and fee. In a currency with no rate, it has no amount."""
        amount, refunded, fee = wish.amount, wish.refunded or 0, wish.fee
        if amount is None or (self.currency and not self.rate):
            return None, 0, 0
        if fee is None:
            percent = self.fee_percent
            fee = _times(max(amount - refunded, 0), percent, per=100) if percent else 0
        if self.currency:
            amount, refunded, fee = (_times(each, self.rate) for each in (amount, refunded, fee))
        return amount, refunded, fee


class Store(NamedTuple):
    number: int  # Within its project. The first needs no row until something is said of it.
    name: str = ""
    version: int = 0
    hours_to_ship: int = 48
    fee: str = ""  # In percent, for files that give none.
    currency: str = ""  # Of amounts that name none. Blank for yuan.
    rate: str = ""  # Yuan for one unit of it.
    refigure_below: int = 0  # Sales with lower ids are yet to get the rate and the fee,
    refigure_since: clock.Instant | None = None  # and those sold since then to give up their own.

    def ship_by(self, sale: StoredSale, wish: Statement) -> clock.Instant | None:
        """No platform holds a purchase list, or a reshipment, to a time."""
        if sale.again:
            return None
        usual = (wish.sold_at or sale.created_at) + self.hours_to_ship * clock.HOUR
        return wish.ship_by or (usual if wish.of_shop else None)

    def basis(self, wish: Statement, kept: Basis) -> Basis:
        """A sale keeps the first rate and fee that it got, so that no past margin shifts."""
        named = "" if wish.currency == money.UNNAMED_CURRENCY else wish.currency
        fee = kept.fee_percent or self.fee
        if kept.rate and named in ("", kept.currency):
            return Basis(kept.currency, kept.rate, fee)
        currency = named or self.currency or wish.currency
        if wish.amount is None or currency in ("", money.YUAN):
            return Basis("", "", fee)
        return Basis(currency, self.rate if currency == self.currency else "", fee)


def every(project_id: int) -> dict[int, Store]:
    sql = f"SELECT {', '.join(Store._fields)} FROM store WHERE project_id = ? ORDER BY number"
    found = {row[0]: Store(*row) for row in database.rows(sql, project_id)}
    return {FIRST_STORE: Store(FIRST_STORE)} | found


def one(project_id: int, number: int | None) -> Store:
    """A shop with one store need not say which."""
    stores = every(project_id)
    if number is None and len(stores) > 1:
        raise Invalid("store_needed", stores=_listed(stores))
    if (number := FIRST_STORE if number is None else number) not in stores:
        raise NotFound("not_found")
    return stores[number]


def called(project_id: int, name: str) -> int | None:
    """By its name, or as #1 and so on. None for a blank."""
    if not name:
        return None
    stores = every(project_id)
    for store in stores.values():
        if wordings.plain(name) in (wordings.plain(store.name), f"#{store.number}"):
            return store.number
    raise NotFound("unknown_store", name=name, stores=_listed(stores))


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
    if store.number > MOST:
        raise Invalid("too_many_stores", limit=MOST)
    StoreRow.delete().where(
        StoreRow.project == tx.project_id, StoreRow.number == store.number
    ).execute()
    StoreRow.insert(
        project=tx.project_id, **store._asdict() | {"version": store.version + 1}
    ).execute()
    terms = {name: getattr(store, name) for name in ("hours_to_ship", "fee", "currency", "rate")}
    tx.audit("store.saved", name=store.name, **terms)


def _listed(stores: Mapping[int, Store]) -> str:
    return ", ".join(store.name or f"#{number}" for number, store in stores.items())


def _times(fen: Fen, factor: str, per: int = 1) -> Fen:
    return min(int((fen * Decimal(factor) / per).quantize(1, ROUND_HALF_UP)), money.MOST)
