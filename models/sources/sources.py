"""Giving products their sources. Each change is audited, and the product's drafts follow."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from models import database
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.buying.troubles import clear
from models.chunks import chunked
from models.errors import Conflict, Invalid, NotFound, Problem
from models.products import catalog, terms
from models.products.catalog import Entry
from models.products.tables import Product, Source
from models.products.terms import Supply, Terms
from models.rules import parse_fields, required
from models.sources import filling, typed
from models.tasks import troubles, wordings

MOST_PARTS = 20
_STORED = ("marketplace", "goods_id", *terms.SHARED, "options", "overrides")

Versions = Mapping[int, int]  # Product id → the version that was seen.
Taught = Mapping[str, Mapping[int, Terms]]  # By part, and then by variant id.


class Saved(NamedTuple):
    products: int
    drafts: int


class Change(NamedTuple):
    """All that a product is to have."""

    sources: dict[str, Source]
    spare: Source | None
    unconfirmed: Mapping[int, bool] = {}  # By variant id, where that may change.


def get(project_id: int, product_id: int) -> Entry:
    """An alias leads to its product."""
    product = Product.get_or_none(Product.id == product_id, Product.project == project_id)
    if not product:
        raise NotFound("not_found")
    [entry] = catalog.entries([product.alias_of_id or product.id]).values()
    return entry


def as_seen(tx: Write, product_id: int, version: int) -> Entry:
    entry = get(tx.project_id, product_id)
    if (entry.id, entry.product.version) != (product_id, version):
        raise Conflict("products_changed", [Problem("product_changed", {"product": entry.name})])
    return entry


def save(
    actor: Actor, key: str, product_id: int, version: int, form: Mapping[str, str], part: str = ""
) -> Saved:
    """Save the source of one part. A further part that is given no goods is removed."""

    def change(tx: Write) -> Saved:
        entry = as_seen(tx, product_id, version)
        if part and part not in entry.sources:
            raise Conflict("changed_meanwhile")
        at = typed.scope(entry, part)
        source = typed.parse(entry, entry.sources.get(part), at, form)
        if not (source or part):
            raise Invalid("invalid_fields", [Problem("required", field=f"goods@{at}")])
        sources = {p: each for p, each in (entry.sources | {part: source}).items() if each}
        # Stating a variant's own units answers the question about it.
        own = Supply(None if part else source).overrides
        answered = [v.id for v in entry.variants if form.get(f"units@{at}.{v.id}", "").strip()]
        confirmed = {id_: False for id_ in answered if str(id_) in own}
        return replace(tx, "source.saved", {entry: Change(sources, entry.spare, confirmed)})

    request = (product_id, version, part, typed.among(form))
    return once(actor, Replay("source.save", key, request), change)


def add_part(
    actor: Actor, key: str, product_id: int, version: int, form: Mapping[str, str]
) -> Saved:
    def change(tx: Write) -> Saved:
        entry, at = as_seen(tx, product_id, version), f"{product_id}n"
        [name] = parse_fields({f"part@{at}": required(typed.part)}, form).values()
        if wordings.plain(name) in (wordings.plain(entry.part_name(p)) for p in entry.supplies):
            raise Invalid("invalid_fields", [Problem("part_exists", field=f"part@{at}")])
        if len(entry.supplies) >= MOST_PARTS:
            raise Invalid("too_many_parts", limit=MOST_PARTS)
        if not (source := typed.parse(entry, None, at, form)):
            raise Invalid("invalid_fields", [Problem("required", field=f"goods@{at}")])
        sources = entry.sources | {name: source}
        return replace(tx, "source.saved", {entry: Change(sources, entry.spare)})

    replay = Replay("source.add_part", key, (product_id, version, typed.among(form)))
    return once(actor, replay, change)


def save_spare(
    actor: Actor, key: str, product_id: int, version: int, form: Mapping[str, str]
) -> Saved:
    def change(tx: Write) -> Saved:
        entry = as_seen(tx, product_id, version)
        spare = typed.parse(entry, entry.spare, typed.scope(entry, spare=True), form)
        if spare and not entry.source:
            raise Conflict("changed_meanwhile")
        return replace(tx, "source.spare_saved", {entry: Change(entry.sources, spare)})

    replay = Replay("source.save_spare", key, (product_id, version, typed.among(form)))
    return once(actor, replay, change)


def switch(actor: Actor, key: str, product_id: int, version: int) -> Saved:
    """The spare becomes the source, and the source the spare."""

    def change(tx: Write) -> Saved:
        entry = as_seen(tx, product_id, version)
        if not entry.spare:
            raise Conflict("no_spare")
        # A pack or a gift that the spare says nothing of must not take the usual units.
        old, new = entry.supplies[""].overrides, Supply(entry.spare).overrides
        odd = {int(id_): True for id_ in old if "units" in old[id_].keys() - new.get(id_, {})}
        switched = Change(entry.sources | {"": entry.spare}, entry.source, odd)
        return replace(tx, "source.switched", {entry: switched})

    return once(actor, Replay("source.switch", key, (product_id, version)), change)


def teach(tx: Write, action: str, taught: Mapping[Entry, Taught]) -> Saved:
    return replace(tx, action, {entry: having(entry, its) for entry, its in taught.items()})


def having(entry: Entry, taught: Taught) -> Change:
    """Give variants these terms, which confirms them. The other variants keep theirs."""
    sources = dict(entry.sources)
    for part, wanted in taught.items():
        if part and part not in sources:  # Only the variants that are given a new part have it.
            supply, kept = Supply(None), dict.fromkeys(entry.variants, Terms(units=0))
        else:
            supply = entry.supplies[part]
            kept = {variant: supply.terms(variant) for variant in entry.variants}
        every = kept | {entry.by_id[id_]: each for id_, each in wanted.items()}
        if every != kept:
            sources[part] = terms.fit(every, supply.shared)
    return Change(sources, entry.spare, {id_: False for its in taught.values() for id_ in its})


def replace(tx: Write, action: str, changes: Mapping[Entry, Change]) -> Saved:
    changes = {entry: each for entry, each in changes.items() if _is_news(entry, each)}
    for entry, change in changes.items():
        _audit(tx, action, entry, change)
        entry.supply_from(change.sources, change.spare)
        _mark(entry, change.unconfirmed)
    saved, known = store(tx, list(changes)), troubles.every(tx.project_id)
    its_terms = (t for e in changes if known for v in e.variants for t in e.parts(v.id).values())
    clear(tx, {t for its in its_terms for t in known.get(its.goods, ()) if _covers(its, t)})
    return saved


def _covers(its: Terms, trouble: troubles.Trouble) -> bool:
    """Goods are no longer too dear once their source would pay what the buyer saw."""
    is_meant = trouble.kind == troubles.TOO_DEAR and trouble.is_of_variant(its.color, its.size)
    return is_meant and (its.cap(trouble.quantity, trouble.province) or 0) >= trouble.least_price


def store(tx: Write, entries: Sequence[Entry]) -> Saved:
    """Write the sources that these products now have, and have their drafts follow."""
    if not (ids := [entry.id for entry in entries]):
        return Saved(0, 0)
    last = database.value("SELECT coalesce(max(id), 0) FROM task_authorization")
    for some in chunked(ids, 1000):
        Source.delete().where(Source.product.in_(some)).execute()
        changed = Product.update(version=Product.version + 1, changed_after=last, deleted=False)
        changed.where(Product.id.in_(some)).execute()
    rows = [
        (entry.id, part, source is entry.spare, *_values(source).values())
        for entry in entries
        for part, source in (*entry.sources.items(), ("", entry.spare))
        if source
    ]
    database.insert_many("source", ("product_id", "part", "spare", *_STORED), rows)
    return Saved(len(ids), filling.follow(tx, ids))


def once(actor: Actor, replay: Replay, change: Callable[[Write], Saved]) -> Saved:
    return Saved(*write_once(actor, Role.CLERK, replay, change).result)


def _is_news(entry: Entry, change: Change) -> bool:
    def of(sources: Mapping[str, Source], spare: Source | None) -> object:
        return {part: _values(each) for part, each in sources.items()}, _values(spare)

    marks = change.unconfirmed.items()
    is_marked = any(entry.by_id[id_].unconfirmed != mark for id_, mark in marks)
    return is_marked or of(entry.sources, entry.spare) != of(change.sources, change.spare)


def _values(source: Source | None) -> dict[str, Any]:
    return {name: getattr(source, name) for name in _STORED} if source else {}


def _audit(tx: Write, action: str, entry: Entry, change: Change) -> None:
    if action == "source.spare_saved":
        pairs = {"": (entry.spare, change.spare)}
    else:
        parts = entry.supplies | change.sources
        pairs = {part: (entry.sources.get(part), change.sources.get(part)) for part in parts}
    found = {part: typed.changes(entry, *pair) for part, pair in pairs.items()}
    for part in [part for part in found if found[part]] or [""]:
        tx.audit(action, product=entry.name, part=part or None, changes=found[part] or None)


def _mark(entry: Entry, unconfirmed: Mapping[int, bool]) -> None:
    known = entry.by_id
    rows = [(mark, id_) for id_, mark in unconfirmed.items() if known[id_].unconfirmed != mark]
    for mark, id_ in rows:
        known[id_].unconfirmed = mark
    database.execute_many("UPDATE variant SET unconfirmed = ? WHERE id = ?", rows)
