"""Giving products their sources. Each change is audited, and the product's drafts follow."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from models import database
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.chunks import chunked
from models.errors import Conflict, Invalid, NotFound, Problem
from models.products import catalog, terms
from models.products.catalog import Entry
from models.products.tables import Product, Source
from models.products.terms import Terms
from models.sources import filling, typed
from models.tasks import troubles

_STORED = ("marketplace", "goods_id", *terms.SHARED, "options", "overrides")

Versions = Mapping[int, int]  # Product id → the version that was seen.


class Saved(NamedTuple):
    products: int
    drafts: int


def get(project_id: int, product_id: int) -> Entry:
    entry = catalog.entries([product_id]).get(product_id)
    if not entry or entry.product.project_id != project_id:
        raise NotFound("not_found")
    return entry


def save(
    actor: Actor,
    key: str,
    versions: Versions,
    form: Mapping[str, str],
    *,
    spare: bool = False,
) -> Saved:
    """Save the sources that a form has, all or none. A product left blank is left alone."""

    def change(tx: Write) -> Saved:
        entries, problems = {id_: get(tx.project_id, id_) for id_ in versions}, []
        sources = {}
        for entry in entries.values():
            try:
                source = typed.parse(entry, spare, form)
            except Invalid as refusal:
                problems += refusal.problems
                continue
            if _values(source) != _values(entry.spare if spare else entry.source):
                sources[entry] = (entry.source, source) if spare else (source, entry.spare)
        _require_as_seen(sources, versions)
        if problems:
            raise Invalid("invalid_fields", problems)
        return replace(tx, "source.saved", sources)

    request = (sorted(versions.items()), typed.among(form), spare)
    return once(actor, Replay("source.save", key, request), change)


def switch(actor: Actor, key: str, product_id: int, version: int) -> Saved:
    """The spare becomes the source, and the source the spare."""

    def change(tx: Write) -> Saved:
        entry = get(tx.project_id, product_id)
        _require_as_seen([entry], {product_id: version})
        if not entry.spare:
            raise Conflict("no_spare")
        return replace(tx, "source.switched", {entry: (entry.spare, entry.source)})

    replay = Replay("source.switch", key, (product_id, version))
    return once(actor, replay, change)


def teach(tx: Write, action: str, taught: Mapping[Entry, Mapping[int, Terms]]) -> Saved:
    """Give variants, by their ids, these terms. The other variants keep theirs."""
    sources = {}
    for entry, wanted in taught.items():
        if any(entry.terms[id_] != each for id_, each in wanted.items()):
            kept = entry.terms if entry.source else {}
            sources[entry] = (terms.fit(entry.variants, {**kept, **wanted}), entry.spare)
    return replace(tx, action, sources)


def replace(
    tx: Write,
    action: str,
    sources: Mapping[Entry, tuple[Source | None, Source | None]],
) -> Saved:
    """Set each product's source and spare."""
    if not sources:
        return Saved(0, 0)
    before = {entry.id: entry.terms for entry in sources}
    _audit(tx, action, sources)
    for entry, (source, spare) in sources.items():
        entry.source, entry.spare = source, spare
        entry.changed()
    _store(list(sources))
    drafts = filling.follow(tx, [entry.id for entry in sources])
    raised = {
        new[:2]
        for entry in sources
        for id_, new in entry.terms.items()
        if new[:2] == before[entry.id][id_][:2] and new.pays_more_than(before[entry.id][id_])
    }
    found = troubles.of(tx.project_id, raised)
    troubles.clear(tx, [key for key, each in found.items() if each.kind == "price_too_high"])
    return Saved(len(sources), drafts)


def once(actor: Actor, replay: Replay, change: Callable[[Write], Saved]) -> Saved:
    return Saved(*write_once(actor, Role.CLERK, replay, change).result)


def _require_as_seen(entries: Collection[Entry], versions: Versions) -> None:
    if stale := [entry for entry in entries if entry.product.version != versions[entry.id]]:
        problems = [Problem("product_changed", {"product": entry.name}) for entry in stale]
        raise Conflict("products_changed", problems)


def _values(source: Source | None) -> dict[str, Any]:
    return {name: getattr(source, name) for name in _STORED} if source else {}


def _audit(
    tx: Write, action: str, sources: Mapping[Entry, tuple[Source | None, Source | None]]
) -> None:
    for entry, (source, spare) in sources.items():
        is_spare = source is entry.source
        old, new = (entry.spare, spare) if is_spare else (entry.source, source)
        changes = typed.changes(entry, old, new)
        tx.audit("source.spare_saved" if is_spare else action, product=entry.name, changes=changes)


def _store(entries: Sequence[Entry]) -> None:
    for some in chunked([entry.id for entry in entries], 1000):
        Source.delete().where(Source.product.in_(some)).execute()
        Product.update(version=Product.version + 1).where(Product.id.in_(some)).execute()
    rows = [
        (entry.id, source is entry.spare, *_values(source).values())
        for entry in entries
        for source in (entry.source, entry.spare)
        if source
    ]
    database.insert_many("source", ("product_id", "spare", *_STORED), rows)
