"""A product with all that belongs to it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from peewee import Field

from models.chunks import chunked
from models.database import Numbered
from models.products import variants
from models.products.tables import Product, Source, Variant
from models.products.terms import Supply, Terms

Row = TypeVar("Row", bound=Numbered)


@dataclass(eq=False)
class Entry:
    product: Product
    variants: list[Variant] = field(default_factory=list)
    aliases: dict[int, Product] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)  # By part.
    spare: Source | None = None

    @property
    def id(self) -> int:
        return self.product.id

    @property
    def name(self) -> str:
        return self.product.title or self.variants[0].sku or self.product.listing

    @property
    def source(self) -> Source | None:
        return self.sources.get("")

    @cached_property
    def supplies(self) -> dict[str, Supply]:
        """By part. There is always a first, even if it has no source yet."""
        return {"": Supply(None)} | {part: Supply(each) for part, each in self.sources.items()}

    @cached_property
    def by_id(self) -> dict[int, Variant]:
        return {variant.id: variant for variant in self.variants}

    @property
    def terms(self) -> dict[int, Terms]:
        """Each variant's for the first part. It is worked out anew each time."""
        return {variant.id: self.terms_of(variant) for variant in self.variants}

    def terms_of(self, variant: Variant, part: str = "") -> Terms:
        is_known = part in self.supplies and not variant.unconfirmed
        return self.supplies[part].terms(variant) if is_known else Terms()

    def parts(self, variant_id: int) -> dict[str, Terms]:
        """What must be bought for one sale. The first part's key is "", and a gift has none."""
        variant = self.by_id[variant_id]
        if variant.unconfirmed:
            return {"": Terms()}
        every = {part: supply.terms(variant) for part, supply in self.supplies.items()}
        return {part: terms for part, terms in every.items() if terms.units}

    def part_name(self, part: str) -> str:
        return part or self.product.first_part

    def sold_as(self, variant: Variant) -> Product:
        """The title and listing under which it was first sold."""
        return self.aliases[variant.listed_as_id] if variant.listed_as_id else self.product

    def pack(self, variant: Variant) -> int:
        return variants.pack(self.sold_as(variant).title, variant.sold_variant)

    def add(self, variant: Variant) -> None:
        self.variants.append(variant)
        self.by_id[variant.id] = variant

    def supply_from(self, sources: dict[str, Source], spare: Source | None) -> None:
        self.sources, self.spare = sources, spare
        self.__dict__.pop("supplies", None)


def load(product_ids: Collection[int]) -> dict[int, Entry]:
    """Aliases are left out."""
    products = having(Product, Product.id, product_ids, Product.alias_of.is_null())
    found = {product.id: Entry(product) for product in products}
    for alias in having(Product, Product.alias_of, found):
        found[alias.alias_of_id or 0].aliases[alias.id] = alias
    for variant in having(Variant, Variant.product, found):
        found[variant.product_id].variants.append(variant)
    for source in having(Source, Source.product, found):
        if source.spare:
            found[source.product_id].spare = source
        else:
            found[source.product_id].sources[source.part] = source
    return found


def having(table: type[Row], column: Field, values: Iterable[Any], *scope: Any) -> Iterator[Row]:
    for some in chunked(values, 1000):
        # Sorted here, or SQLite would rather walk a project's rows in order than use the column.
        yield from sorted(table.select().where(column.in_(some), *scope), key=table.get_id)
