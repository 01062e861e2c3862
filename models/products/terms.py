"""The terms on which one variant is bought."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from models import money
from models.products import surcharges
from models.products.tables import Source, Variant
from models.tasks import goods, wordings
from models.text import to_json

OPTIONS = ("color", "size")
SHARED = ("units", "unit_price_cap", "shipping", "extra_shipping")


class Terms(NamedTuple):
    """A source's, with the variant's own in their place. An unconfirmed option is blank."""

    marketplace: str = goods.PINDUODUO
    goods_id: str = ""
    color: str = ""
    size: str = ""
    units: int = 1
    unit_price_cap: money.Fen | None = None
    shipping: money.Fen | None = None
    extra_shipping: str | None = None

    @property
    def goods(self) -> tuple[str, str]:
        return self.marketplace, self.goods_id

    @property
    def is_complete(self) -> bool:
        return all((self.goods_id, self.color, self.size, self.unit_price_cap))

    def revised(self, given: Mapping[str, Any]) -> "Terms":
        """With some terms replaced. A new supplier has no wording but what is given."""
        new = self._replace(**given)
        unworded: dict[str, Any] = {name: "" for name in OPTIONS if name not in given}
        return new if new.goods == self.goods else new._replace(**unworded)

    def cap(self, quantity: int, ship_to: str) -> money.Fen | None:
        """The most that so many units may cost, delivered to that address."""
        for_goods = quantity * (self.unit_price_cap or 0)
        cap = for_goods + (self.shipping or 0) + surcharges.to(ship_to, self.extra_shipping)
        return cap if for_goods and cap <= money.MOST else None


def option_key(name: str, variant: Variant) -> str:
    return f"{name}:{wordings.option(getattr(variant, name))}"


class Supply:
    """A source, read once so that it can give the terms of many variants."""

    def __init__(self, source: Source | None) -> None:
        names = ("marketplace", "goods_id", *SHARED) if source else ()
        self.shared = Terms(**{name: getattr(source, name) for name in names})
        self.options: dict[str, str] = json.loads(source.options) if source else {}
        self.overrides: dict[str, dict[str, Any]] = json.loads(source.overrides) if source else {}
        # If its variants differ in what is bought, nothing says which of them a new one is like.
        self.is_mixed = any(own.keys() & {"goods_id", "units"} for own in self.overrides.values())

    def terms(self, variant: Variant) -> Terms:
        own = self.overrides.get(str(variant.id), {})
        terms = self.shared._replace(**own)
        if terms.goods != self.shared.goods:  # The wording is another supplier's.
            return terms
        return terms._replace(
            color=terms.color or self.options.get(option_key("color", variant), ""),
            size=terms.size or self.options.get(option_key("size", variant), ""),
        )


def fit(wanted: Mapping[Variant, Terms], before: Terms) -> Source:
    """A source that gives each variant these terms: the commonest shared, the rest its own.

    The goods that were shared `before` stay so while any variant has them. A variant that has no
    source yet takes the shared terms.
    """
    known = {v: each for v, each in wanted.items() if each.goods_id or not each.units}
    bought = {variant: each for variant, each in known.items() if each.units}
    in_use = [each.goods for each in bought.values()]
    its_goods = before.goods if before.goods in in_use or not in_use else _commonest(in_use)
    usual = {variant: each for variant, each in bought.items() if each.goods == its_goods}
    source = Source(marketplace=its_goods[0], goods_id=its_goods[1], overrides="{}")
    for name in SHARED:
        setattr(
            source, name, _commonest([getattr(each, name) for each in usual.values() or [before]])
        )
    if not any(each.units for each in wanted.values()):
        source.units = 0
    said: dict[str, list[str]] = {}
    for variant, each in usual.items():
        for name in OPTIONS:
            if wording := getattr(each, name):
                said.setdefault(option_key(name, variant), []).append(wording)
    source.options = to_json({key: _commonest(each) for key, each in said.items()})
    supply = Supply(source)
    overrides = {str(v.id): _differences(each, supply.terms(v)) for v, each in known.items()}
    source.overrides = to_json({id_: own for id_, own in overrides.items() if own})
    return source


def _differences(terms: Terms, shared: Terms) -> dict[str, Any]:
    if not (terms.units or terms.goods_id):
        return {"units": 0} if shared.units else {}
    if terms.goods != shared.goods:
        # An id means nothing without its marketplace, nor a wording without its supplier.
        shared = shared._replace(marketplace="", goods_id="", color="", size="")
    pairs = zip(Terms._fields, terms, shared, strict=True)
    return {name: value for name, value, other in pairs if value not in (other, "")}


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]
