"""A source as people type it. A field's name is NAME@SCOPE, so that one form holds many."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

from models import money, text
from models.access.writing import digest
from models.errors import Invalid, Problem
from models.products import surcharges, terms
from models.products.catalog import Entry
from models.products.tables import Source, Variant
from models.products.terms import Supply, Terms
from models.rules import Rule, parse_fields
from models.tasks import fields, goods
from models.text import to_json

SHARED = ("goods", "unit_price_cap", "units", "shipping")
AMOUNTS = ("unit_price_cap", "shipping")
_CHARGES = ("shipping", "extra_shipping")


def source_goods(typed: str) -> tuple[str, str] | None:
    """The marketplace, which is blank for a bare id, and the id."""
    found = goods.parse(typed)
    if found.goods_url:
        raise Invalid("short_link_as_source")
    return (found.marketplace, found.goods_id) if found.goods_id else None


def units(typed: str) -> int | None:
    return 0 if re.fullmatch(r"0+(\.0+)?", text.narrow(typed)) else fields.quantity(typed)


def extra_shipping(typed: str) -> str | int:
    return 0 if text.narrow(typed) == "0" else surcharges.tidy(typed)


def part(typed: str) -> str:
    return text.line(typed, 40)


def shipping(typed: str) -> money.Fen | None:
    """Nought is a fair way to say that it is free, and overrides a source's charge."""
    try:
        return money.parse(typed)
    except Invalid as refusal:
        if typed.strip() == "包邮" or (refusal.code == "not_positive" and "-" not in typed):
            return 0
        raise


RULES: dict[str, Rule] = {
    "goods": source_goods,
    "color": fields.variant,
    "size": fields.variant,
    "unit_price_cap": money.parse,
    "units": units,
    "shipping": shipping,
    "extra_shipping": extra_shipping,
}


class Option(NamedTuple):
    key: str
    kind: str  # "color" or "size".
    sold: str
    wording: str  # The supplier's. Blank until someone has confirmed one.

    @property
    def offered(self) -> str:
        return self.wording or self.sold or fields.NONE


def scope(entry: Entry, part: str = "", spare: bool = False) -> str:
    return f"{entry.id}{'s' * spare}{part and f'p{digest(part)[:8]}'}"


def among(form: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in form.items() if "@" in name}


def options(variants: Iterable[Variant], wording: Callable[[str, Variant], str]) -> list[Option]:
    """Each sold colour and size once. It is unconfirmed if it is so for any of the variants."""
    found: dict[str, Option] = {}
    for kind, variant in product(terms.OPTIONS, variants):
        key = terms.option_key(kind, variant)
        option = Option(key, kind, getattr(variant, kind), wording(kind, variant))
        if key not in found or not option.wording:
            found[key] = option
    return list(found.values())


def options_of(entry: Entry, source: Source | None) -> list[Option]:
    """Those of the variants that are bought from the source's own goods."""
    supply = Supply(source)
    its = [each for each in entry.variants if supply.terms(each).goods == supply.shared.goods]
    return options(its, lambda kind, v: supply.options.get(terms.option_key(kind, v), ""))


def shared(source: Source | None) -> dict[str, str]:
    return as_text(Supply(source).shared._asdict())


def overrides(source: Source | None) -> dict[int, dict[str, str]]:
    """By variant id."""
    return {
        int(id_): as_text(own) | {name: "0" for name in _CHARGES if own.get(name, 1) is None}
        for id_, own in Supply(source).overrides.items()
    }


def as_text(values: Mapping[str, Any]) -> dict[str, str]:
    typed = {name: str(values.get(name) or "") for name in RULES}
    typed |= {name: money.show(values[name]) for name in AMOUNTS if values.get(name)}
    goods_id, marketplace = values.get("goods_id"), values.get("marketplace", goods.PINDUODUO)
    linked = goods.as_typed(goods_id, marketplace) if goods_id else ""
    return typed | {"goods": linked, "units": str(values.get("units", ""))}


def as_terms(values: Mapping[str, Any], marketplace: str = "") -> dict[str, Any]:
    """The terms that were not left blank, from values that the rules have read.

    A bare id stays on the `marketplace` of the goods that it was typed over.
    """
    given = {name: value for name, value in values.items() if value or value == 0}
    given |= {name: None for name in _CHARGES if given.get(name) == 0}
    if found := given.pop("goods", None):
        given["goods_id"] = found[1]
        if where := found[0] or marketplace:
            given["marketplace"] = where
    return given


def require_buyable(its: Terms, at: str) -> None:
    needed = {"goods": its.goods_id, "unit_price_cap": its.unit_price_cap} if its.units else {}
    if lacking := [
        Problem("required", field=f"{name}@{at}") for name in needed if not needed[name]
    ]:
        raise Invalid("invalid_fields", lacking)


def parse(entry: Entry, old: Source | None, at: str, form: Mapping[str, str]) -> Source | None:
    """What a product's page makes of a source, or None if it is given no goods.

    Whatever the form has no field for stays as it was.
    """
    supply, shown = Supply(old), options_of(entry, old)
    rules = {f"{name}@{at}": RULES[name] for name in (*SHARED, "extra_shipping")}
    rules |= {f"{option.key}@{at}": fields.variant for option in shown}
    rules |= {f"{name}@{at}.{v.id}": RULES[name] for v in entry.variants for name in RULES}
    saved = {f"{name}@{at}": value for name, value in shared(old).items()}
    wanted = {name: rule for name, rule in rules.items() if name in form or name in saved}
    values = parse_fields(wanted, {**saved, **form})
    typed = {name: values[f"{name}@{at}"] for name in (*SHARED, "extra_shipping")}
    its = Terms(**as_terms(typed, supply.shared.marketplace))
    if its.units and not its.goods_id:
        return None
    require_buyable(its, at)

    wordings = supply.options | {o.key: values.get(f"{o.key}@{at}", o.wording) for o in shown}
    if not its.goods_id:
        wordings = {}
    elif supply.shared.goods_id and its.goods != supply.shared.goods:
        # A new supplier has only the wording that was typed for it.
        offered = {option.key: fields.variant(option.offered) for option in shown}
        wordings = {key: wordings[key] for key in offered if wordings[key] != offered[key]}
    own = {str(v.id): _own(supply, its, v, f"{at}.{v.id}", values) for v in entry.variants}
    return Source(
        **{name: getattr(its, name) for name in ("marketplace", "goods_id", *terms.SHARED)},
        options=to_json({key: wording for key, wording in wordings.items() if wording}),
        overrides=to_json({id_: each for id_, each in own.items() if each}),
    )


def _own(
    old: Supply, shared: Terms, variant: Variant, at: str, values: Mapping[str, Any]
) -> dict[str, Any]:
    """The terms in which one variant differs."""
    own = before = old.overrides.get(str(variant.id), {})
    if f"goods@{at}" in values:
        typed = {name: values.get(f"{name}@{at}") for name in RULES}
        own = as_terms(typed, before.get("marketplace", shared.marketplace))
    was = old.shared._replace(**before)
    if not was.goods_id or shared._replace(**own).goods == was.goods:
        return own
    return {n: v for n, v in own.items() if n not in terms.OPTIONS or v != before.get(n)}


def changes(entry: Entry, old: Source | None, new: Source | None) -> str:
    """Each difference, for the audit log."""
    before, after = _lines(entry, old), _lines(entry, new)
    return "; ".join(
        f"{name}: {before.get(name) or '—'} → {after.get(name) or '—'}"
        for name in after | before
        if before.get(name, "") != after.get(name, "")
    )


def _lines(entry: Entry, source: Source | None) -> dict[str, str]:
    if not source:
        return {}
    own = {
        f"{entry.by_id[id_].sku or entry.by_id[id_].sold_variant} {name}": value
        for id_, values in overrides(source).items()
        for name, value in values.items()
    }
    return shared(source) | Supply(source).options | own
