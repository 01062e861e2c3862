"""Setting a store's name, hours, fee and rate, and bringing those to the sales that it has."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from models import clock, database, installation, money, text
from models.access import actors
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write, write_in_chunks, write_once
from models.chunks import chunked
from models.errors import Conflict, Invalid, Problem, Unavailable
from models.paging import MOST_COUNTED
from models.rules import Rule, parse_fields
from models.sales import deadlines, following, stored, stores
from models.sales.stored import FIRST_STORE
from models.sales.stores import Basis, Store
from models.tasks import earnings, wordings
from models.tasks.tables import StoreRow

AT_ONCE = 1000
_WRITES_IN_A_REQUEST = 10  # A chore does the rest.


class Unrated(NamedTuple):
    store: int
    currency: str
    sales: int


def _number(typed: str, most: int, decimals: int, may_be_nought: bool = False) -> str:
    if not (typed := text.narrow(typed)):
        return ""
    is_number = re.fullmatch(rf"[0-9]{{1,9}}(\.[0-9]{{1,{decimals or 1}}})?", typed)
    if not is_number or Decimal(typed) > most or (not decimals and "." in typed):
        raise Invalid("not_a_number_up_to" if decimals else "not_whole_hours", limit=most)
    if not (Decimal(typed) or may_be_nought):
        raise Invalid("not_positive")
    return f"{Decimal(typed).normalize():f}"


def _hours(typed: str) -> int:
    return int(_number(typed, 2160, 0) or Store._field_defaults["hours_to_ship"])


def _currency(typed: str) -> str:
    code = text.narrow(typed).upper().replace("RMB", money.YUAN)
    if not re.fullmatch("([A-Z]{3})?", code) or code == money.UNNAMED_CURRENCY:
        raise Invalid("not_a_currency")
    return code


_RULES: dict[str, Rule] = {
    "name": partial(text.line, limit=100),
    "hours_to_ship": _hours,
    "fee_percent": lambda typed: _number(
        text.narrow(typed).rstrip("% "), 100, 4, may_be_nought=True
    ),
    "currency": _currency,
    "rate": partial(_number, most=1000, decimals=10),
    "since": clock.parse_day,
}


def save(
    actor: Actor, key: str, number: int | None, version: int, typed: Mapping[str, str]
) -> None:
    """With no number it is a new store, unless the shop's only one has no name yet."""
    values = parse_fields(_RULES, typed)
    values["fee"] = values.pop("fee_percent")
    day, zone = values.pop("since"), installation.current().settings.timezone
    since = clock.start_of(day, zone) if day else None
    if values["rate"] and values["currency"] in ("", money.YUAN):
        raise Invalid("invalid_fields", [Problem("rate_needs_currency", field="currency")])

    def change(tx: Write) -> tuple[int, bool]:
        every = stores.every(tx.project_id)
        is_new = number is None and (len(every) > 1 or every[FIRST_STORE].name)
        old = Store(max(every) + 1) if is_new else stores.one(tx.project_id, number)
        if old.version != version:
            raise Conflict("changed_meanwhile")
        new = old._replace(**values)
        _require_names(every | {new.number: new}, new)
        is_refigured = (old.fee, old.currency, old.rate) != (new.fee, new.currency, new.rate)
        if not is_new and (is_refigured or since):
            earliest = min(filter(None, (since, old.refigure_since)), default=None)
            new = new._replace(refigure_below=stored.next_id(), refigure_since=earliest)
        stores.save(tx, new)
        return new.number, new.hours_to_ship != old.hours_to_ship

    replay = Replay("store.save", key, (number, version, values, since))
    saved, has_new_hours = write_once(actor, Role.ADMIN, replay, change).result
    if has_new_hours:  # A replay does this too, and so finishes what a fault has cut short.
        _move_deadlines(actor, saved)
    with suppress(Unavailable):
        catch_up(_WRITES_IN_A_REQUEST)


def catch_up(most_writes: int = -1) -> None:
    """A chore: give earlier sales their store's rate and fee, the newest first."""
    behind = StoreRow.select(StoreRow.project, StoreRow.number).where(StoreRow.refigure_below > 0)

    def refigure_next(_tx: Write) -> int:
        nonlocal most_writes
        for project_id, number in database.tuples(behind.limit(1)):
            _refigure_some(project_id, stores.one(project_id, number))
        most_writes -= 1
        return int(most_writes != 0 and behind.exists())

    if behind.exists():
        write_in_chunks(actors.system(), None, 1, refigure_next)


def unrated(project_id: int, numbers: list[int]) -> list[Unrated]:
    """The sales of these stores that have no amount for want of a rate."""
    of_store = f"""SELECT * FROM (SELECT store, currency FROM sale WHERE project_id = ?
        AND store = ? AND currency <> '' AND rate = '' AND counts LIMIT {MOST_COUNTED}) AS found"""
    of_each = " UNION ALL ".join([of_store] * len(numbers))
    sql = f"""SELECT store, currency, count(*) FROM ({of_each}) AS found
        GROUP BY store, currency ORDER BY store, currency"""
    params = (each for number in numbers for each in (project_id, number))
    return list(map(Unrated._make, database.rows(sql, *params)))


def _require_names(every: Mapping[int, Store], new: Store) -> None:
    names = [wordings.plain(store.name) for store in every.values()]
    if len(names) > 1 and not new.name:
        raise Invalid("invalid_fields", [Problem("required", field="name")])
    if names.count(wordings.plain(new.name)) > 1:
        raise Invalid("invalid_fields", [Problem("store_name_taken", field="name")])


def _move_deadlines(actor: Actor, number: int) -> None:
    for some in chunked(deadlines.unshipped_sales(actor.project_id, number), AT_ONCE // 2):
        database.let_others_write()
        with write(actor, Role.ADMIN) as tx:
            following.follow(tx, stored.load(some).values())


def _refigure_some(project_id: int, store: Store) -> None:
    first, since = max(store.refigure_below - AT_ONCE, 0), store.refigure_since
    sql = "SELECT id FROM sale WHERE id >= ? AND id < ? AND project_id + 0 = ? AND store + 0 = ?"
    ids = {
        id_ for (id_,) in database.rows(sql, first, store.refigure_below, project_id, store.number)
    }
    changed: list[tuple[Any, ...]] = []
    for sale in (each for each in stored.load(ids).values() if each.id in ids):
        wish, kept = sale.wish, Basis.of(sale)
        gives_up = since is not None and (wish.sold_at or sale.created_at) >= since
        if (basis := store.basis(wish, Basis() if gives_up else kept)) != kept:
            changed.append((*basis.in_yuan(wish), *basis, sale.id))
    columns = " = ?, ".join(("amount", "customer_refunded", "fee", *Basis._fields))
    database.execute_many(f"UPDATE sale SET {columns} = ? WHERE id = ?", changed)
    earnings.follow(row[-1] for row in changed)
    StoreRow.update(refigure_below=first, refigure_since=since if first else None).where(
        StoreRow.project == project_id, StoreRow.number == store.number
    ).execute()
