"""The terms on which one variant is bought, and the draft that they make of a sale."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from models import money, provinces
from models.access.writing import to_json
from models.products.tables import Source, Variant
from models.tasks import fields, goods, wordings
from models.tasks.fields import Draft

OPTIONS = ("color", "size")
SHARED = ("units", "unit_price_cap", "shipping")


class Terms(NamedTuple):
    """A source's, with the variant's own in their place. An unconfirmed option is blank."""

    marketplace: str = goods.PINDUODUO
    goods_id: str = ""
    color: str = ""
    size: str = ""
    units: int = 1
    unit_price_cap: money.Fen | None = None
    shipping: money.Fen | None = None
    extra_shipping: tuple[tuple[str, money.Fen], ...] = ()  # By province.

    @property
    def is_complete(self) -> bool:
        return all((self.goods_id, self.color, self.size, self.unit_price_cap))

    def pays_more_than(self, other: "Terms") -> bool:
        return (self.cap(self.units, "") or 0) > (other.cap(other.units, "") or 0)

    def applied(self, draft: Draft, sold: int | None) -> Draft:
        """The draft with these terms in place of whatever it had."""
        quantity = (sold or 0) * self.units
        return draft._replace(
            marketplace=self.marketplace,
            goods_id=self.goods_id,
            goods_url="",
            color=self.color,
            size=self.size,
            quantity=quantity if 0 < quantity <= fields.MOST_QUANTITY else None,
            total_price_cap=self.cap(quantity, draft.ship_to),
        )

    def completed(self, draft: Draft, sold: int | None) -> Draft:
        """The draft with its blanks filled in, unless it names other goods."""
        named = (draft.marketplace, draft.goods_id) if draft.goods_id or draft.goods_url else None
        if not self.goods_id or named not in (None, (self.marketplace, self.goods_id)):
            return draft
        # A quantity that is not the one sold was typed by someone, and so was any other value.
        whole = self.applied(draft, sold)
        quantity = whole.quantity if draft.quantity in (None, sold) else draft.quantity
        return whole._replace(
            color=draft.color or self.color,
            size=draft.size or self.size,
            quantity=quantity,
            total_price_cap=draft.total_price_cap or self.cap(quantity or 0, draft.ship_to),
        )

    def cap(self, quantity: int, ship_to: str) -> money.Fen | None:
        """The most that so many units may cost, delivered to that address."""
        province = provinces.of(ship_to) if self.extra_shipping else ""
        extra = dict(self.extra_shipping).get(province, 0)
        for_goods = quantity * (self.unit_price_cap or 0)
        cap = for_goods + (self.shipping or 0) + extra
        return cap if for_goods and cap <= money.MOST else None


def option_key(name: str, variant: Variant) -> str:
    return f"{name}:{wordings.option(getattr(variant, name))}"


def of(source: Source | None, variants: list[Variant]) -> dict[int, Terms]:
    """By variant id."""
    if not source:
        return dict.fromkeys((variant.id for variant in variants), Terms())
    options, overrides = json.loads(source.options), json.loads(source.overrides)
    shared = {name: getattr(source, name) for name in ("marketplace", "goods_id", *SHARED)}
    return {
        variant.id: Terms(
            **shared
            | {name: options.get(option_key(name, variant), "") for name in OPTIONS}
            | overrides.get(str(variant.id), {})
        )
        for variant in variants
    }


def fit(variants: list[Variant], wanted: Mapping[int, Terms]) -> Source:
    """A source that gives each variant these terms: the commonest shared, the rest its own."""
    source = Source()
    source.marketplace, source.goods_id = _commonest([each[:2] for each in wanted.values()])
    for name in SHARED:
        setattr(source, name, _commonest([getattr(each, name) for each in wanted.values()]))
    said: dict[str, list[str]] = {}
    for variant in variants:
        for name in OPTIONS:
            if wording := getattr(wanted.get(variant.id), name, ""):
                said.setdefault(option_key(name, variant), []).append(wording)
    source.options = to_json({key: _commonest(each) for key, each in said.items()})
    source.overrides = "{}"
    shared = of(source, variants)
    overrides = {str(id_): differences(each, shared[id_]) for id_, each in wanted.items()}
    source.overrides = to_json({id_: own for id_, own in overrides.items() if own})
    return source


def differences(terms: Terms, shared: Terms) -> dict[str, Any]:
    own = {
        name: value
        for name, value, other in zip(Terms._fields, terms, shared, strict=True)
        if value not in (other, "")
    }
    # An id means nothing without its marketplace.
    both = {"marketplace": terms.marketplace, "goods_id": terms.goods_id}
    return own | both if own.keys() & both else own


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]
