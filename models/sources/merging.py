"""Making one product of two, and deleting one that was made by mistake."""

import re
from collections import defaultdict
from typing import Any

from peewee import fn

from models import text
from models.access.actors import Actor
from models.access.writing import Replay, Write
from models.errors import Conflict, Invalid, Problem
from models.products import catalog, terms
from models.products.catalog import Entry
from models.products.tables import Product, Source, Variant
from models.products.terms import Terms
from models.sources import sources
from models.sources.sources import Saved
from models.tasks import earnings, wordings
from models.tasks.states import CANCELED
from models.tasks.tables import Sale, TaskRow


def named(project_id: int, typed: str, besides: Entry, field: str) -> Entry:
    """The one other product that has this title or SKU, or that the text ends with as #ID."""
    words = wordings.plain(text.line(typed, 200))
    products = Product.select().where(Product.project == project_id, ~Product.deleted)
    found = list(products.where(Product.title_key == words)) if words else []
    if not found and (number := re.search("#([0-9]{1,15})$", words)):
        found = list(products.where(Product.id == int(number[1])))
    ids = {each.alias_of_id or each.id for each in found}
    if words and not ids:
        of_sku = Variant.select().where(Variant.project == project_id, Variant.sku_key == words)
        ids = {variant.product_id for variant in of_sku}
    if len(ids := ids - {besides.id}) != 1:
        problem = Problem("several_products" if ids else "no_such_product", field=field)
        raise Invalid("invalid_fields", [problem])
    return sources.get(project_id, ids.pop())


def merge(actor: Actor, key: str, product_id: int, version: int, into: str) -> Saved:
    def change(tx: Write) -> Saved:
        moved = sources.as_seen(tx, product_id, version)
        kept = named(tx.project_id, into, moved, "into")
        if moved.sources and not kept.sources:
            moved, kept = kept, moved
        join(tx, moved, kept)
        return sources.store(tx, [kept])

    return sources.once(actor, Replay("product.merge", key, (product_id, version, into)), change)


def join(tx: Write, moved: Entry, kept: Entry) -> None:
    """`moved` becomes an alias of `kept`, whose sources the caller must then store.

    Its variants keep their terms. If it has no source, they take those of `kept`.
    """
    taught, doubtful = _own_terms(moved, kept) if moved.sources else _taken_terms(moved, kept)
    if len(kept.supplies.keys() | taught.keys()) > sources.MOST_PARTS:
        raise Invalid("too_many_parts", limit=sources.MOST_PARTS)
    tx.audit("product.merged", product=moved.name, into=kept.name)
    for variant in moved.variants:
        variant.listed_as_id, variant.product_id = variant.listed_as_id or moved.id, kept.id
        variant.unconfirmed = variant.id in doubtful
        variant.save()
        kept.add(variant)
    kept.aliases |= {moved.id: moved.product} | moved.aliases
    kept.supply_from(sources.having(kept, taught).sources, kept.spare)
    Source.delete().where(Source.product == moved.id).execute()
    Product.update(alias_of=kept.id).where(Product.id.in_(list(kept.aliases))).execute()
    Product.update(search_text=catalog.search_text(kept)).where(Product.id == kept.id).execute()
    # This is no change to what is bought, so the tasks keep their versions and their history.
    its_tasks = TaskRow.product == moved.id
    sale_ids = list(TaskRow.select(TaskRow.sale).where(its_tasks).scalars())
    TaskRow.update(product=kept.id).where(its_tasks).execute()
    its_variants = Variant.select(Variant.id).where(Variant.product == kept.id)
    gifts = Sale.select(Sale.id).where(Sale.variant.in_(its_variants), _has_no_task())
    earnings.follow([*sale_ids, *gifts.scalars()])


def delete(actor: Actor, key: str, product_id: int, version: int) -> Saved:
    """No row finds it any more. Its canceled sales keep their variants."""

    def change(tx: Write) -> Saved:
        entry = sources.as_seen(tx, product_id, version)
        if is_sold(entry):
            raise Conflict("product_in_use")
        entry.supply_from({}, None)
        saved = sources.store(tx, [entry])
        names = Product.id.in_([entry.id, *entry.aliases])
        Product.update(deleted=True, title_key="", listing="").where(names).execute()
        Variant.update(sku_key="").where(Variant.product == entry.id).execute()
        tx.audit("product.deleted", product=entry.name)
        return saved

    return sources.once(actor, Replay("product.delete", key, (product_id, version)), change)


def is_sold(entry: Entry) -> bool:
    if TaskRow.select().where(TaskRow.product == entry.id, TaskRow.status != CANCELED).exists():
        return True
    its_variants = Variant.select(Variant.id).where(Variant.product == entry.id)
    return (
        Sale.select().where(Sale.variant.in_(its_variants), ~Sale.canceled, _has_no_task()).exists()
    )


def _has_no_task() -> Any:
    return ~fn.EXISTS(TaskRow.select(TaskRow.id).where(TaskRow.sale == Sale.id))


def _own_terms(moved: Entry, kept: Entry) -> tuple[sources.Taught, set[int]]:
    """By part, and the ids of the variants that a person must still confirm."""
    taught: dict[str, dict[int, Terms]] = defaultdict(dict)
    for part in kept.supplies | moved.supplies:
        for variant in moved.variants:
            supply = moved.supplies.get(part)
            taught[part][variant.id] = supply.terms(variant) if supply else Terms(units=0)
    unsourced = {id_ for id_, each in taught[""].items() if each.units and not each.goods_id}
    return taught, unsourced | {variant.id for variant in moved.variants if variant.unconfirmed}


def _taken_terms(moved: Entry, kept: Entry) -> tuple[sources.Taught, set[int]]:
    """Each takes the terms of the same colour, size and pack, or else the usual ones."""

    def likeness(entry: Entry, variant: Variant) -> tuple[object, ...]:
        return *(terms.option_key(name, variant) for name in terms.OPTIONS), entry.pack(variant)

    twins = {likeness(kept, v): v for v in reversed(kept.variants) if not v.unconfirmed}
    is_mixed = any(supply.is_mixed for supply in kept.supplies.values())
    taught: dict[str, dict[int, Terms]] = defaultdict(dict)
    doubtful = set()
    for variant in moved.variants:
        twin = twins.get(likeness(moved, variant))
        is_unusual = is_mixed or moved.pack(variant) != kept.pack(kept.variants[0])
        if variant.unconfirmed or (is_unusual and not twin):
            doubtful.add(variant.id)
        elif twin:
            for part, supply in kept.supplies.items():
                taught[part][variant.id] = supply.terms(twin)
    return taught, doubtful
