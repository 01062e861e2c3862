"""Which product and variant a row names: by SKU, or else by listing or title. Never fuzzily."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count
from typing import Any, NamedTuple

from models import database
from models.database import Numbered
from models.products import terms, variants
from models.products.entry import Entry, Row, having
from models.products.entry import load as entries
from models.products.tables import Product, Variant
from models.tasks import fields, search, wordings

__all__ = ["Catalog", "Entry", "Named", "entries"]

Key = tuple[Any, ...]


class Named(NamedTuple):
    """How a row names what was sold."""

    title: str
    sku: str = ""
    listing: str = ""
    sold_variant: str = ""
    color: str = ""
    size: str = ""


class Catalog:
    """The products that some rows name. Unknown ones are added in memory, until `save`.

    Every step is a look-up, so a row takes no longer in a product with thousands of variants.
    """

    def __init__(self, project_id: int, named: Collection[Named]) -> None:
        self._project_id = project_id
        self._entries: dict[int, Entry] = {}
        self._products: dict[Key, list[Product]] = defaultdict(list)  # Aliases too.
        self._variants: dict[Key, list[Variant]] = defaultdict(list)
        self._indexed: set[tuple[Key, int]] = set()
        self._skus_beside: dict[Key, set[str]] = defaultdict(set)  # Among the rows.
        self._expected: dict[str, Entry] = {}  # By a SKU that a later row will bring.
        self._found: dict[Named, tuple[Entry, Variant]] = {}
        self._new: dict[type[Numbered], list[Any]] = {Product: [], Variant: []}
        self._touched: dict[tuple[type[Numbered], int], Numbered] = {}
        self._renamed: set[Entry] = set()
        if named:
            self._load(named)

    def find(self, named: Named) -> tuple[Entry, Variant]:
        if named not in self._found:
            sold_as = self._place(named)
            entry = self._entry(sold_as)
            if variant := self._variant(sold_as, named):
                self._learn_words(variant, named)
            self._found[named] = entry, variant or self._add_variant(sold_as, named)
        return self._found[named]

    def all_of(self, named: Named) -> tuple[Entry, list[Variant]]:
        """Without a variant, a row names all that have its SKU, or else all of its listing."""
        if not named.sold_variant:
            if of_sku := self._of_sku(named):
                entry = self._entries[of_sku[0].product_id]
                if some := [each for each in of_sku if self._is_its_pack(each, named)]:
                    return entry, some
            elif not named.sku and len(found := self._listed(named)) == 1:
                entry = self._entry(found[0])
                if some := self._variants["sold as", found[0].id]:
                    return entry, some[:]
        entry, variant = self.find(named)
        return entry, [variant]

    def save(self) -> None:
        """Under the write lock, which must have been held, or unused, since this was made."""
        for entry in self._renamed:
            self._learn(entry.product, search_text=search_text(entry))
        for table, rows in self._new.items():
            names = table._meta.sorted_field_names
            columns = [table._meta.fields[name].column_name for name in names]
            values = [[row.__data__.get(name) for name in names] for row in rows]
            database.insert_many(table._meta.table_name, columns, values)
        for row in self._touched.values():
            row.save(only=row.dirty_fields)

    def _load(self, named: Collection[Named]) -> None:
        self._ids = {table: count(database.next_id(table._meta.table_name)) for table in self._new}
        skus, listings, titles = (
            {wordings.plain(getattr(each, name)) for each in named} - {""}
            for name in ("sku", "listing", "title")
        )
        of_sku = having(Variant, Variant.sku_key, skus, Variant.project == self._project_id)
        ids = {variant.product_id for variant in of_sku}
        for column, values in ((Product.listing, listings), (Product.title_key, titles)):
            found = having(Product, column, values, Product.project == self._project_id)
            ids.update(each.alias_of_id or each.id for each in found)
        self._entries = entries(sorted(ids))
        for entry in self._entries.values():
            for product in (entry.product, *entry.aliases.values()):
                self._index_product(product)
            for variant in entry.variants:
                self._index_variant(variant)
        for each in named:
            if each.sku and (each.listing or each.title):
                self._skus_beside[_listing_key(each)].add(wordings.plain(each.sku))

    def _place(self, named: Named) -> Product:
        """The product or alias that a row is sold as, which is added if need be."""
        if of_sku := self._of_sku(named):
            return self._listing_in(self._entries[of_sku[0].product_id], named)
        if not (listed := self._listed(named)):
            entry = self._related(named)
            return self._listing_in(entry, named) if entry else self._add_product(named)
        chosen = listed[0]
        if len(listed) > 1:  # Best is one that has had just this variant, with no SKU.
            plain = self._variants["no sku", *_listing_key(named), *_words(named)]
            if plain:
                return self._entries[plain[0].product_id].sold_as(plain[0])
        # Two SKUs for one colour and size are two products, if only a title says otherwise.
        has_twin = named.sku and any(each.sku for each in self._same(chosen, named))
        if not (named.listing and chosen.listing) and (has_twin or len(listed) > 1):
            return self._add_product(named)
        return self._listing_in(self._entry(chosen), named)

    def _listed(self, named: Named) -> list[Product]:
        listing, title = wordings.plain(named.listing), wordings.plain(named.title)
        if not listing:
            return self._products["title", title]
        unlisted = self._products["unlisted", title]
        return self._products["listing", listing] or [p for p in unlisted if not p.listing]

    def _related(self, named: Named) -> Entry | None:
        """The product that has another SKU of this row's listing."""
        for sku in sorted(self._skus_beside[_listing_key(named)]):
            if known := self._variants["sku", sku]:
                return self._entries[known[0].product_id]
            if sku in self._expected:
                return self._expected[sku]
        return None

    def _listing_in(self, entry: Entry, named: Named) -> Product:
        listing, title = wordings.plain(named.listing), wordings.plain(named.title)
        if not (listing or title):
            return entry.product
        if not entry.product.title and title:
            self._learn(entry.product, title=named.title, title_key=title)
            self._index_product(entry.product)
            self._renamed.add(entry)
        pack = variants.pack(named.title, "")
        its = [
            *self._products["listing", listing, entry.id],
            *self._products["title", title, entry.id],
        ]
        for each in its:
            if listing and each.listing not in ("", listing):
                continue
            # A listing that is retitled as a pack of three no longer sells the same thing.
            if not title or variants.pack(each.title, "") == pack:
                if listing and not each.listing:
                    self._learn(each, listing=listing)
                    self._index_product(each)
                return each
        return self._add_product(named, entry)

    def _variant(self, sold_as: Product, named: Named) -> Variant | None:
        fitting = (v for v in self._candidates(sold_as, named) if self._is_its_pack(v, named))
        return next(fitting, None)

    def _candidates(self, sold_as: Product, named: Named) -> Iterator[Variant]:
        """From the surest match to the weakest."""
        entry, same = self._entry(sold_as), self._same(sold_as, named)
        if sku := wordings.plain(named.sku):
            yield from self._variants["sku", sku, sold_as.id, *_words(named)]
            for key in _words(named), _roughly(named):
                yield from self._variants["sku", sku, "of", entry.id, key]
            # A shop may give all sizes one SKU, so that alone decides only if no words disagree.
            if len(of_sku := self._variants["sku", sku]) == 1 and _may_be(entry, of_sku[0], named):
                yield of_sku[0]
            same = self._variants["no sku", sold_as.id, *_words(named)]
        yield from (each for each in same if not (sku and each.sku))

    def _of_sku(self, named: Named) -> list[Variant]:
        return self._variants["sku", wordings.plain(named.sku)] if named.sku else []

    def _same(self, sold_as: Product, named: Named) -> list[Variant]:
        return self._variants["words", sold_as.id, *_words(named)]

    def _is_its_pack(self, variant: Variant, named: Named) -> bool:
        """One SKU may be on a single and on a pack of three, which need different units."""
        entry = self._entries[variant.product_id]
        if not (named.title and entry.sold_as(variant).title):
            return True
        known, sold = entry.pack(variant), variants.pack(named.title, named.sold_variant)
        # The products file may call it by a short name, and give the pack's size as its units.
        is_from_file = known == 1 and not variant.sold_variant
        return sold == known or (is_from_file and sold == entry.terms_of(variant).units)

    def _learn_words(self, variant: Variant, named: Named) -> None:
        if named.sku and not variant.sku:
            self._learn(variant, sku=named.sku, sku_key=wordings.plain(named.sku))
            self._renamed.add(self._entries[variant.product_id])
            self._index_variant(variant)
        if named.sold_variant and not variant.sold_variant:
            entry = self._entries[variant.product_id]
            if entry.pack(variant) == variants.pack(named.title, named.sold_variant):
                self._learn(variant, sold_variant=named.sold_variant)
                self._index_variant(variant)

    def _add_product(self, named: Named, alias_of: Entry | None = None) -> Product:
        product = self._add(
            Product,
            version=1,
            title=named.title,
            title_key=wordings.plain(named.title),
            listing=wordings.plain(named.listing),
            search_text="",
            alias_of=alias_of and alias_of.id,
        )
        if alias_of:
            alias_of.aliases[product.id] = product
        else:
            self._entries[product.id] = Entry(product)
        entry = self._entry(product)
        for sku in self._skus_beside.pop(_listing_key(named), ()):
            self._expected.setdefault(sku, entry)
        self._index_product(product)
        self._renamed.add(entry)
        return product

    def _add_variant(self, sold_as: Product, named: Named) -> Variant:
        entry = self._entry(sold_as)
        variant = self._add(
            Variant,
            product=entry.id,
            listed_as=sold_as.id if sold_as.alias_of_id else None,
            sku_key=wordings.plain(named.sku),
            **{name: getattr(named, name) for name in ("sku", "sold_variant", "color", "size")},
        )
        variant.unconfirmed = bool(entry.variants) and bool(
            variant.listed_as_id
            or self._same(sold_as, named)
            or len(self._products["listing", sold_as.listing]) > 1
            or entry.pack(variant) != entry.pack(entry.variants[0])
            # That some colours need nothing bought says nothing of the next one.
            or (entry.variants[0].sold_variant and not entry.supplies[""].shared.units)
            or any(supply.is_mixed for supply in entry.supplies.values())
        )
        entry.add(variant)
        self._index_variant(variant)
        self._renamed.add(entry)
        return variant

    def _entry(self, product: Product) -> Entry:
        return self._entries[product.alias_of_id or product.id]

    def _add(self, table: type[Row], **values: Any) -> Row:
        row = table(id=next(self._ids[table]), project=self._project_id, **values)
        self._new[table].append(row)
        return row

    def _learn(self, row: Numbered, **values: str) -> None:
        for name, value in values.items():
            setattr(row, name, value)
        if not ((new := self._new[type(row)]) and row.id >= new[0].id):
            self._touched[type(row), row.id] = row

    def _index_product(self, product: Product) -> None:
        entry = self._entry(product)
        keys = [("title", product.title_key), ("listing", product.listing)]
        keys += [] if product.listing else [("unlisted", product.title_key)]
        for key in keys:
            # A product counts once under a name, however many of its aliases have that name.
            if key[1] and product not in (its := self._products[(*key, entry.id)]):
                self._products[key] += [] if its else [product]
                its.append(product)

    def _index_variant(self, variant: Variant) -> None:
        sold_as = self._entries[variant.product_id].sold_as(variant)
        keys: list[Key] = [("sold as", sold_as.id)]
        # One that the products file gave no colour and size takes those of its first sale.
        worded = {_words(variant), *[_words_of(variant.sold_variant)] * bool(variant.sold_variant)}
        for words in worded:
            keys.append(("words", sold_as.id, *words))
            if sku := variant.sku_key:
                keys.append(("sku", sku, sold_as.id, *words))
                keys.append(("sku", sku, "of", variant.product_id, words))
            else:
                places = (sold_as.id,), ("title", sold_as.title_key), ("listing", sold_as.listing)
                keys += [("no sku", *place, *words) for place in places]
        if sku := variant.sku_key:
            keys += [("sku", sku), ("sku", sku, "of", variant.product_id, _roughly(variant))]
        for key in keys:
            if (key, variant.id) not in self._indexed:
                self._indexed.add((key, variant.id))
                self._variants[key].append(variant)


def search_text(entry: Entry) -> str:
    names = [(each.title, each.listing) for each in (entry.product, *entry.aliases.values())]
    skus = [variant.sku for variant in entry.variants]
    return search.searchable(dict.fromkeys([*(word for name in names for word in name), *skus]))


def _listing_key(named: Named) -> Key:
    listing = wordings.plain(named.listing)
    return ("listing", listing) if listing else ("title", wordings.plain(named.title))


def _words(named: Variant | Named) -> Key:
    return wordings.option(named.color), wordings.option(named.size)


def _words_of(sold_variant: str) -> Key:
    return tuple(map(wordings.option, variants.split(sold_variant)))


def _may_be(entry: Entry, variant: Variant, named: Named) -> bool:
    """A variant that was never named takes a name only if its source words each part of it."""
    if variant.sold_variant or not named.sold_variant:
        return not named.sold_variant
    its = entry.terms_of(variant)
    is_worded = all(getattr(its, name) for name in terms.OPTIONS if getattr(named, name))
    return is_worded and not fields.is_no_variant(its.color, its.size)


def _roughly(named: Variant | Named) -> Key:
    """The same for M and M码, but not for 1-2米 and 12米."""
    color, size = _words(named)
    return wordings.rough(color, size), tuple(re.findall("[0-9]+", f"{color} {size}"))
