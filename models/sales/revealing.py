"""Addresses that a platform hides in its files, and that a clerk copies from its pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from models import addresses, clock, database
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, Invalid, Problem
from models.rules import parse_fields
from models.sales import following, stored
from models.sales.stored import StoredSale
from models.tasks import contacts, fields, tasks

MOST = 1000  # Of the drafts that are looked at, and so of the orders in one paste.

_BLOCKED = f"""SELECT sale.id, sale.store, sale.reference, sale.ship_to, found.ship_by
    FROM (SELECT sale_id, ship_by FROM task WHERE project_id = ? AND status = 'DRAFT' AND blocked
        ORDER BY id DESC LIMIT {MOST}) AS found
    JOIN sale ON sale.id = found.sale_id WHERE sale.ship_to IS NOT NULL AND sale.wish <> ''"""
_WORD = re.compile(r"[0-9A-Za-z#][0-9A-Za-z_-]*")
_SURELY_A_REFERENCE = re.compile(r"\d{15,}|\d{6}-\d{12,}")
_BEFORE_A_REFERENCE = re.compile(r"(?:\w?订单编?号|order(?: no| id)?)\W*$", re.IGNORECASE)
_AROUND = " \t\n,，;；:："


class Hidden(NamedTuple):
    """A customer's order. One address serves all its lines."""

    sale_id: int
    store: int
    reference: str
    shown: str
    ship_by: clock.Instant | None


def waiting(project_id: int) -> list[Hidden]:
    """The most urgent first."""
    found: dict[object, Hidden] = {}
    rows = map(Hidden._make, database.rows(_BLOCKED, project_id))
    for each in sorted(rows, key=lambda each: (each.ship_by or clock.NEVER, each.sale_id)):
        if not addresses.is_whole(each.shown):
            found.setdefault((each.store, each.reference or each.sale_id), each)
    return list(found.values())


def reveal(actor: Actor, key: str, sale_id: int, pasted: str, *, queried: bool) -> int:
    """Take the address of one sale's order, or a block of references and addresses.

    One that looks wrong is queried once. Returns the number of orders.
    """

    def change(tx: Write) -> int:
        hidden = waiting(tx.project_id)
        given = _split(pasted, hidden) or [(_shown_one(hidden, sale_id), pasted)]
        references = {each.sale_id: each.reference for each, _ in given}
        loaded = stored.of_orders(tx.project_id, references.values(), references)
        taken = {loaded[each.sale_id]: _parse(each, address) for each, address in given}
        if (found := list(_doubts(tx.project_id, taken))) and not queried:
            raise Invalid("address_queried", found)
        give(taken, loaded.values())
        following.follow(tx, loaded.values())
        return len(taken)

    replay = Replay("sale.reveal", key, (sale_id, pasted))
    return int(write_once(actor, Role.CLERK, replay, change).result)


def give(given: Mapping[StoredSale, str], others: Iterable[StoredSale]) -> None:
    """To each sale, and to the other lines of its order that wait for the same."""

    def order(sale: StoredSale) -> tuple[object, ...]:
        return sale.store, sale.wish.reference or sale.id, sale.wish.ship_to

    by_order = {order(sale): address for sale, address in given.items()}
    for each in others if by_order else ():
        if each.tasks and (address := by_order.get(order(each))):
            each.corrected["ship_to"] = address


def _doubts(project_id: int, given: Mapping[StoredSale, str]) -> Iterator[Problem]:
    """The last customer's address may still be on the clipboard."""
    for sale, address in given.items():
        wish = sale.wish
        facts = {"reference": wish.reference, "shown": wish.ship_to}
        shows_a_phone = any(piece.isdigit() for piece in addresses.shown(wish.ship_to))
        if not addresses.may_be(address, wish.ship_to):
            yield Problem("address_differs", facts, "pasted")
        elif not shows_a_phone and (other := _other_order(project_id, wish.reference, address)):
            yield Problem("address_repeated", facts | {"other": other}, "pasted")


def _other_order(project_id: int, reference: str, address: str) -> str:
    """The reference of a recent one with just this address."""
    phone, place = "".join(addresses.contacts(address)[:1]), addresses.key(address)
    for task in tasks.by_rows(sorted(contacts.rows_with(project_id, phone))[-10:]):
        is_recent = task.created_at > clock.now() - 3 * clock.DAY
        if is_recent and task.reference != reference and addresses.key(task.ship_to) == place:
            return task.reference
    return ""


def _shown_one(hidden: Iterable[Hidden], sale_id: int) -> Hidden:
    if not (found := next((each for each in hidden if each.sale_id == sale_id), None)):
        raise Conflict("address_not_wanted", reference="")
    return found


def _split(pasted: str, hidden: list[Hidden]) -> list[tuple[Hidden, str]]:
    """An address follows its reference, or has it at the end of its line."""
    known, times = {each.reference: each for each in hidden}, Counter(h.reference for h in hidden)
    marks = [mark for mark in _WORD.finditer(pasted) if _is_reference(mark, known)]
    edges = [0, *(edge for mark in marks for edge in mark.span()), len(pasted)]
    between = [
        _BEFORE_A_REFERENCE.sub("", pasted[start:end])
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    is_before = addresses.is_whole(between[0].rpartition("\n")[2])
    found = []
    for mark, text in zip(marks, between[:-1] if is_before else between[1:], strict=True):
        if times[mark[0]] != 1:
            code = "address_of_two" if times[mark[0]] else "address_not_wanted"
            raise Conflict(code, reference=mark[0])
        address = text.strip(_AROUND).removeprefix("复制").replace("\t", " ")
        found.append((known[mark[0]], address))
    return found


def _is_reference(word: re.Match[str], known: Mapping[str, Hidden]) -> bool:
    """Inside a line, a short one such as 1102 may as well be a door's number."""
    before = word.string[max(word.start() - 1, 0) : word.start()]
    stands_out = len(word[0]) > 5 or word[0][0] == "#" or before in ("", "\n", "\t")
    return (stands_out and word[0] in known) or bool(_SURELY_A_REFERENCE.fullmatch(word[0]))


def _parse(hidden: Hidden, pasted: str) -> str:
    address: str = parse_fields({"pasted": fields.RULES["ship_to"]}, {"pasted": pasted})["pasted"]
    if not addresses.is_whole(address):
        problem = Problem("not_an_address", {"reference": hidden.reference}, "pasted")
        raise Invalid("invalid_fields", [problem])
    return address
