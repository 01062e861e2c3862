"""Which product and variant a row names: by SKU, or else by listing or title. Never fuzzily."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

from peewee import Field

from models import database
from models.chunks import chunked
from models.database import Numbered
from models.products import terms
from models.products.tables import Product, Source, Variant
from models.products.terms import Terms
from models.tasks import fields, search, wordings

Row = TypeVar("Row", bound=Numbered)


class Named(NamedTuple):
    """How a row names what was sold."""

    title: str
    sku: str = ""
    listing: str = ""
    sold_variant: str = ""
    color: str = ""
    size: str = ""


@dataclass(eq=False)
class Entry:
    """A product with all that belongs to it."""

    product: Product
    variants: list[Variant] = field(default_factory=list)
    source: Source | None = None
    spare: Source | None = None

    @property
    def id(self) -> int:
        return self.product.id

    @property
    def name(self) -> str:
        return self.product.title or self.variants[0].sku or self.product.listing

    @cached_property
    def terms(self) -> dict[int, Terms]:
        return terms.of(self.source, self.variants)

    def parts(self, variant_id: int) -> dict[str, Terms]:
        """What must be bought for one sale. The first part's key is "", and a gift has none."""
        its = self.terms[variant_id]
        return {"": its} if its.units else {}

    def changed(self) -> None:
        self.__dict__.pop("terms", None)


def entries(product_ids: Collection[int]) -> dict[int, Entry]:
    found = {product.id: Entry(product) for product in _having(Product, Product.id, product_ids)}
    for variant in _having(Variant, Variant.product, found):
        found[variant.product_id].variants.append(variant)
    for source in _having(Source, Source.product, found):
        setattr(found[source.product_id], "spare" if source.spare else "source", source)
    return found


class Catalog:
    """The products that some rows name. Unknown ones are added in memory, until `save`."""

    def __init__(self, project_id: int, named: Collection[Named]) -> None:
        self._project_id = project_id
        self._by: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._found: dict[Named, tuple[Entry, Variant]] = {}
        self._new: dict[type[Numbered], list[Any]] = {Product: [], Variant: []}
        self._touched: dict[tuple[type[Numbered], int], Numbered] = {}
        if not named:
            return
        self._ids = {table: count(database.next_ids(table._meta.table_name, 1).start)
                     for table in self._new}  # fmt: skip
        skus, listings, titles = (
            {wordings.plain(getattr(each, name)) for each in named} - {""}
            for name in ("sku", "listing", "title")
        )
        ids = {
            v.product_id
            for v in _having(Variant, Variant.sku_key, skus, Variant.project == project_id)
        }
        for column, values in ((Product.listing, listings), (Product.title_key, titles)):
            ids.update(
                each.id for each in _having(Product, column, values, Product.project == project_id)
            )
        for entry in entries(ids).values():
            self._index(entry, *entry.variants)

    def find(self, named: Named) -> tuple[Entry, Variant]:
        if named not in self._found:
            entry = self._product(named) or self._add_product(named)
            self._found[named] = entry, self._variant(entry, named)
        return self._found[named]

    def all_of(self, named: Named) -> tuple[Entry, list[Variant]]:
        """Without a variant, a row names all that have its SKU, or else all of its product."""
        if not named.sold_variant and (entry := self._product(named)):
            sku = wordings.plain(named.sku)
            if variants := [each for each in entry.variants if sku in ("", each.sku_key)]:
                return entry, variants
        entry, variant = self.find(named)
        return entry, [variant]

    def is_new(self, entry: Entry) -> bool:
        return bool(self._new[Product]) and entry.id >= self._new[Product][0].id

    def save(self) -> None:
        """Under the write lock, which must have been held, or unused, since this was made."""
        for table, rows in self._new.items():
            names = table._meta.sorted_field_names
            columns = [table._meta.fields[name].column_name for name in names]
            values = [[row.__data__[name] for name in names] for row in rows]
            database.insert_many(table._meta.table_name, columns, values)
        for row in self._touched.values():
            row.save(only=row.dirty_fields)

    def _product(self, named: Named) -> Entry | None:
        sku, listing, title = map(wordings.plain, (named.sku, named.listing, named.title))
        if by_sku := self._by["sku", sku]:
            return by_sku[0]
        titled = [
            each for each in self._by["title", title] if not (listing and each.product.listing)
        ]
        # Two SKUs for the same colour and size are two products, whatever they are called.
        candidates = [
            entry
            for entry in self._by["listing", listing] or titled
            if not (sku and any(v.sku and _is_same(v, named) for v in entry.variants))
        ]
        if len(candidates) > 1:  # Only one that has had just this variant, named just so, will do.
            candidates = [
                entry
                for entry in candidates
                if entry.product.listing == listing
                and any(_is_same(v, named) and not v.sku for v in entry.variants)
            ]
        return candidates[0] if candidates else None

    def _variant(self, entry: Entry, named: Named) -> Variant:
        sku = wordings.plain(named.sku)
        of_sku = [each for each in entry.variants if sku and each.sku_key == sku]
        # A shop may give all sizes one SKU, so that alone decides only if no words disagree.
        lone = [v for v in of_sku if len(of_sku) == 1 and _may_be(entry, v, named)]
        same = [each for each in entry.variants if _is_same(each, named)]
        fitting = [
            *(each for each in of_sku if each in same),
            *(each for each in of_sku if _roughly(each) == _roughly(named)),
            *lone,
            *(each for each in same if not (sku and each.sku)),
        ]
        if not fitting:
            return self._add_variant(entry, named)
        variant = fitting[0]
        if sku and not variant.sku:
            self._learn(variant, sku=named.sku, sku_key=sku)
            self._note_sku(entry, variant)
        if named.sold_variant and not variant.sold_variant:
            self._learn(variant, sold_variant=named.sold_variant)
        if named.listing and not entry.product.listing:
            self._learn(entry.product, listing=wordings.plain(named.listing))
            self._index(entry)
        return variant

    def _add_product(self, named: Named) -> Entry:
        product = self._add(
            Product,
            version=1,
            title=named.title,
            title_key=wordings.plain(named.title),
            listing=wordings.plain(named.listing),
            search_text=search.searchable((named.title, named.listing)),
        )
        self._index(entry := Entry(product))
        return entry

    def _add_variant(self, entry: Entry, named: Named) -> Variant:
        values = {name: getattr(named, name) for name in ("sku", "sold_variant", "color", "size")}
        variant = self._add(Variant, product=entry.id, sku_key=wordings.plain(named.sku), **values)
        entry.variants.append(variant)
        entry.changed()
        self._note_sku(entry, variant)
        return variant

    def _add(self, table: type[Row], **values: Any) -> Row:
        row = table(id=next(self._ids[table]), project=self._project_id, **values)
        self._new[table].append(row)
        return row

    def _note_sku(self, entry: Entry, variant: Variant) -> None:
        self._index(entry, variant)
        words = dict.fromkeys(search.words(f"{entry.product.search_text} {variant.sku}"))
        self._learn(entry.product, search_text=" ".join(words))

    def _learn(self, row: Numbered, **values: str) -> None:
        for name, value in values.items():
            setattr(row, name, value)
        if not ((new := self._new[type(row)]) and row.id >= new[0].id):
            self._touched[type(row), row.id] = row

    def _index(self, entry: Entry, *variants: Variant) -> None:
        keys = [("title", entry.product.title_key), ("listing", entry.product.listing)]
        for key in keys + [("sku", variant.sku_key) for variant in variants]:
            if key[1] and entry not in self._by[key]:
                self._by[key].append(entry)


def _is_same(variant: Variant, named: Named) -> bool:
    if named.sold_variant and named.sold_variant == variant.sold_variant:
        return True
    return all(
        wordings.option(getattr(variant, name)) == wordings.option(getattr(named, name))
        for name in terms.OPTIONS
    )


def _may_be(entry: Entry, variant: Variant, named: Named) -> bool:
    """A variant that was never named takes a name only if its source words each part of it."""
    if variant.sold_variant or not named.sold_variant:
        return not named.sold_variant
    its = entry.terms[variant.id]
    is_worded = all(getattr(its, name) for name in terms.OPTIONS if getattr(named, name))
    return is_worded and not fields.is_no_variant(its.color, its.size)


def _roughly(named: Variant | Named) -> tuple[str, list[str]]:
    """The same for M and M码, but not for 1-2米 and 12米."""
    color, size = wordings.option(named.color), wordings.option(named.size)
    return wordings.rough(color, size), re.findall("[0-9]+", f"{color} {size}")


def _having(table: type[Row], column: Field, values: Iterable[Any], *scope: Any) -> Iterator[Row]:
    for some in chunked(values, 1000):
        yield from table.select().where(column.in_(some), *scope).order_by(table.id)
