"""What a row says to its sale, and which of people's corrections that overrules."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

from models import addresses, statements
from models.clock import Instant
from models.products import variants
from models.sales import stored
from models.sales.rows import BUY, EXCHANGE, REFUND, REFUND_ASKED, SKIP, UNPAID, Statement
from models.sales.stored import ERASED, StoredSale
from models.statements import Age, Heard, Record, Timing
from models.tasks import wordings

_LONGEST_NOTE = 1000
# These decide nothing about the purchase, so nobody is asked about them.
_INCIDENTAL = ("of_shop", "fee", "currency", "sold_at", "ship_by", "marketplace")
_NAMING = ("reference", "line")
# Once the first has changed, the others are about what the customer no longer wants.
_OUTDATES = {
    "sku": ("sold_variant", "goods_id", "goods_url", "color", "size"),
    "sold_variant": ("sku", "color", "size"),
    "goods_id": ("goods_url",),
    "goods_url": ("goods_id",),
}
_MATTERS = (
    ("status", "refunded"),
    ("quantity", "amount", "total_price_cap", "unit_price_cap"),
    ("title", "listing", "sku", "sold_variant", "goods_id", "goods_url", "color", "size"),
)


def key(name: str, value: Any) -> str:
    """A value as it is compared: exactly, apart from spacing, case and width."""
    if name == "ship_to":
        is_whole = value.startswith(ERASED) or addresses.is_whole(value)
        return addresses.key(value) if is_whole else " ".join(addresses.shown(value))
    if name == "sold_variant":
        return "\t".join(map(wordings.option, variants.split(value)))
    return wordings.option(value) if name in ("color", "size") else wordings.plain(str(value))


def spoken(said: Statement) -> dict[str, Any]:
    """The values that a row does give. Where a refund has an amount, the amount decides."""
    values = {name: value for name, value in zip(said._fields, said, strict=True) if value}
    if said.amount == 0:  # A gift.
        values["amount"] = 0
    if said.status in (SKIP, EXCHANGE):
        values["is_shipped"] = True
    if said.status == REFUND_ASKED:
        values.pop("refunded", None)  # It is what was asked for, and may never be paid.
    is_part = said.refunded and said.amount and said.refunded < said.amount
    is_settled = said.refunded if said.status == REFUND else said.status == REFUND_ASKED and is_part
    if said.status == SKIP or is_settled:
        values["status"] = BUY
    return values


def begin(sale: StoredSale, said: Statement, age: Age) -> None:
    """A new sale's first statement."""
    values = spoken(said)
    beside = {name: values.pop(name) for name in (*_INCIDENTAL, *_NAMING) if name in values}
    sale.record = Record.first(values, age)
    sale.record.said |= beside
    if values.get("status") != BUY:  # It was to be bought once, in a file that may yet come.
        sale.record.earlier.append(statements.digest("status", BUY))


def hear(
    sale: StoredSale,
    said: Statement,
    age: Age,
    given: Collection[str] = (),
    timing: Timing | None = None,
) -> Heard:
    """`given` names values that someone typed for the whole file, which only fill blanks."""
    last = sale.record.said
    if said.status == UNPAID:
        return Heard({}, {}, is_older=True)
    values = {n: value for n, value in spoken(said).items() if not (n in given and n in last)}
    is_behind = bool(last.get("is_shipped")) and said.status == BUY and not said.is_shipped
    for name in _NAMING:
        if name in values:
            last.setdefault(name, values.pop(name))
    is_named_otherwise = any(name in last for name in ("sku", "listing", "goods_id"))
    incidental = (*_INCIDENTAL, "title") if is_named_otherwise else _INCIDENTAL
    beside = {name: values.pop(name) for name in incidental if name in values}
    is_revealed = _weigh_address(sale, values)
    if "note" in values and (last.get("note") == ERASED or _has(last, values["note"])):
        del values["note"]
    timing = timing or (Timing.LOOKS_OLDER if is_behind else None)
    heard = statements.hear(sale.record, values, age, key, timing, _repeats(sale, said, values))
    if last.get("ship_to", "").startswith(ERASED):  # No erasing would find it there.
        sale.record.disputed.pop("ship_to", None)
    is_current = not (heard.is_older or heard.disputed)
    last |= beside if is_current else beside | last
    if is_current and "ship_to" in values:
        _take_virtual_number(sale, values["ship_to"])
    if is_revealed:
        heard.added["ship_to"] = last["ship_to"]
    _overrule(sale, heard.added, heard.changed, values)
    return heard


def adopt(sale: StoredSale, said: Statement, age: Age, is_newest: bool = True) -> Heard:
    """This row is known to be the sale. Unless it is the newest, a difference is disputed."""
    if is_newest:
        sale.record.disputed = {}
        said = said._replace(is_shipped=said.is_shipped or "is_shipped" in sale.record.said)
    heard = hear(sale, said, age, timing=Timing.PROVABLY_NEWER if is_newest else Timing.LOOKS_OLDER)
    sale.record.said |= {"line": said.line} if said.line else {}
    return heard


def want(sale: StoredSale) -> None:
    """A person says that it is to be bought, whatever the platform has said so far."""
    if sale.is_canceled or sale.wish.status in (REFUND, REFUND_ASKED):
        sale.corrected["status"] = BUY
    if sale.wish.is_shipped:
        sale.corrected["is_shipped"] = False


def in_question(sale: StoredSale) -> list[str]:
    """The disputed fields of one matter. A file may be right in one and outdated in another."""
    if not sale.record.disputed:
        return []
    matters = (*_MATTERS, *((name,) for name in sale.record.disputed))
    disputed = ([name for name in names if name in sale.record.disputed] for names in matters)
    # Of a sale that is over, only whether it is matters.
    return next(filter(None, disputed if sale.is_wanted else islice(disputed, 1)), [])


def settle(sale: StoredSale, now: Instant, names: Iterable[str], *, take: bool) -> None:
    """A person has said which of two statements is the newer."""
    taken = statements.settle(sale.record, key, now, names, take=take)
    _overrule(sale, {}, taken, taken)


def _weigh_address(sale: StoredSale, values: dict[str, Any]) -> bool:
    """Drop an address that says nothing new. Returns whether it reveals the one that was hidden."""
    last = sale.record.said
    address, known = values.get("ship_to"), last.get("ship_to")
    if not address or address == known:
        return False
    if known and known.startswith(ERASED):
        digests = {known.removeprefix(ERASED), *(each.address for each in sale.wordings)}
        if not addresses.is_whole(address) or wordings.address_digest(address) in digests:
            del values["ship_to"]
    elif not addresses.is_whole(address):
        typed = sale.corrected.get("ship_to")
        if known and addresses.may_be(known, address):
            del values["ship_to"]
        elif typed and addresses.may_be(typed, address):
            # The files have caught up with the clerk. The earlier address would now be a move.
            statements.replace(sale.record, {"ship_to": values.pop("ship_to")}, key)
    elif known and not addresses.is_whole(known) and addresses.may_be(address, known):
        last["ship_to"] = address
        return True
    return False


def _take_virtual_number(sale: StoredSale, address: str) -> None:
    """A new one is no move, but the old one has stopped working."""
    record = sale.record
    if address != record.said["ship_to"]:
        old, new = map(addresses.virtual_number, (record.said["ship_to"], address))
        if old != new and statements.digest("phone", new) not in record.earlier:
            record.earlier.append(statements.digest("phone", old))
            record.said["ship_to"] = address


def _repeats(sale: StoredSale, said: Statement, values: dict[str, Any]) -> list[str]:
    """Values that an earlier row had, if in another layout: with the name last, say."""
    last = sale.record.said
    if len(sale.wordings) < 2 or all(last.get(name) == value for name, value in values.items()):
        return []
    row, current = stored.wording(said), stored.wording(Statement(**last))
    names = {"ship_to": "address", "sold_variant": "variant", "goods_id": "goods"}
    names |= {name: name for name in ("sku", "title", "color", "size", "quantity")}
    return [
        name
        for name, part in names.items()
        if getattr(row, part) != getattr(current, part)
        and any(getattr(row, part) == getattr(each, part) for each in sale.wordings)
    ]


def _overrule(
    sale: StoredSale, added: dict[str, Any], changed: dict[str, Any], row: Collection[str]
) -> None:
    """A person's word stands until the platform says something new about the same thing."""
    news, corrected, last = added | changed, sale.corrected, sale.record.said
    for name in changed:
        for outdated in _OUTDATES.get(name, ()):
            if outdated not in row:
                last.pop(outdated, None)
    if "sold_variant" in news or not changed.keys().isdisjoint(("sku", "listing", "title")):
        sale.variant_id = None
    for name in news.keys() & corrected.keys() - {"status"}:
        if name == "note":
            if not _has(corrected, news[name]):
                corrected[name] = f"{corrected[name]}\n{news[name]}".strip()[-_LONGEST_NOTE:]
        elif name != "ship_to" or name in changed:
            del corrected[name]
        elif addresses.is_whole(news[name]) and not addresses.are_alike(
            news[name], corrected[name]
        ):
            sale.record.disputed[name] = news[name]  # Nothing says which of the two is newer.
    is_against = news.get("status", BUY) != BUY or "refunded" in news
    is_withdrawn = changed.get("status") == BUY
    if is_withdrawn or (is_against and corrected.get("status") == BUY):
        corrected.pop("status", None)


def _has(values: dict[str, Any], note: str) -> bool:
    """Line by line, since a file may lack one of several columns. L码 is no part of XL码."""
    new, old = (
        {key("note", line) for line in n.splitlines()} for n in (note, values.get("note", ""))
    )
    return new <= old
