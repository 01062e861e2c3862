"""A source as people type it. A field's name is NAME@SCOPE, so that one form holds many."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from models import money
from models.access.writing import to_json
from models.errors import Invalid, Problem
from models.products import terms
from models.products.catalog import Entry
from models.products.tables import Source
from models.rules import Rule, parse_fields
from models.tasks import fields, goods

SHARED = ("goods", "unit_price_cap", "units", "shipping")
AMOUNTS = ("unit_price_cap", "shipping")


def source_goods(typed: str) -> tuple[str, str] | None:
    found = goods.parse(typed)
    if found.goods_url:
        raise Invalid("short_link_as_source")
    return (found.marketplace or goods.PINDUODUO, found.goods_id) if found.goods_id else None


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
    "units": fields.quantity,
    "shipping": shipping,
}


class Option(NamedTuple):
    key: str
    kind: str  # "color" or "size".
    sold: str
    wording: str  # The supplier's. Blank until someone has confirmed one.

    @property
    def offered(self) -> str:
        return self.wording or self.sold or fields.NONE


def scope(entry: Entry, spare: bool) -> str:
    return f"{entry.id}{'s' * spare}"


def among(form: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in form.items() if "@" in name}


def options(entry: Entry, source: Source | None) -> list[Option]:
    confirmed = json.loads(source.options) if source else {}
    found: dict[str, Option] = {}
    for kind in terms.OPTIONS:
        for variant in entry.variants:
            key = terms.option_key(kind, variant)
            found.setdefault(key, Option(key, kind, getattr(variant, kind), confirmed.get(key, "")))
    return list(found.values())


def shared(source: Source | None) -> dict[str, str]:
    values = {name: getattr(source, name) for name in terms.Terms._fields if hasattr(source, name)}
    return as_text({"units": 1} | values)


def overrides(source: Source | None) -> dict[int, dict[str, str]]:
    """By variant id."""
    stored = json.loads(source.overrides) if source else {}
    return {
        int(id_): as_text(own) | ({"shipping": "0"} if own.get("shipping", 1) is None else {})
        for id_, own in stored.items()
    }


def as_text(values: Mapping[str, Any]) -> dict[str, str]:
    text = {name: str(values.get(name) or "") for name in RULES}
    text |= {name: money.show(values[name]) for name in AMOUNTS if values.get(name)}
    linked = values.get("goods_id") and goods.as_typed(values["goods_id"], values["marketplace"])
    return text | {"goods": linked or ""}


def as_terms(values: Mapping[str, Any]) -> dict[str, Any]:
    """The terms that were not left blank, from values that the rules have read."""
    given = {name: value or None for name, value in values.items() if value or value == 0}
    if found := given.pop("goods", None):
        given["marketplace"], given["goods_id"] = found
    return given


def parse(entry: Entry, spare: bool, form: Mapping[str, str]) -> Source | None:
    """What a form makes of a source. Whatever the form has no field for stays as it was."""
    old, at = entry.spare if spare else entry.source, scope(entry, spare)
    rules = {f"{name}@{at}": RULES[name] for name in SHARED}
    rules |= {f"{option.key}@{at}": fields.variant for option in options(entry, old)}
    rules |= {f"{name}@{at}.{v.id}": RULES[name] for v in entry.variants for name in RULES}
    saved = {f"{name}@{at}": value for name, value in shared(old).items()}
    wanted = {name: rule for name, rule in rules.items() if name in form or name in saved}
    values = parse_fields(wanted, {**saved, **form})
    given = as_terms({name: values[f"{name}@{at}"] for name in SHARED})
    if "goods_id" not in given and (spare or not (old or _was_begun(entry, at, given, values))):
        return None
    needed = (("goods", "goods_id"), ("unit_price_cap", "unit_price_cap"))
    if lacking := [
        Problem("required", field=f"{f}@{at}") for f, term in needed if term not in given
    ]:
        raise Invalid("invalid_fields", lacking)

    wordings = {o.key: values.get(f"{o.key}@{at}", o.wording) for o in options(entry, old)}
    own = json.loads(old.overrides) if old else {}
    for variant in entry.variants:
        if f"goods@{at}.{variant.id}" in values:
            typed = {name: values.get(f"{name}@{at}.{variant.id}") for name in RULES}
            own[str(variant.id)] = as_terms(typed)
    return Source(
        **{"units": 1} | given,
        options=to_json({key: wording for key, wording in wordings.items() if wording}),
        overrides=to_json({id_: each for id_, each in own.items() if each}),
    )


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
    named = {variant.id: variant.sku or variant.sold_variant for variant in entry.variants}
    own = {
        f"{named[id_]} {name}": value
        for id_, values in overrides(source).items()
        for name, value in values.items()
    }
    return shared(source) | {each.key: each.wording for each in options(entry, source)} | own


def _was_begun(entry: Entry, at: str, given: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """Something was typed for it, which skipping it would lose."""
    reworded = any(
        values.get(f"{option.key}@{at}") not in (None, "", fields.variant(option.offered))
        for option in options(entry, None)
    )
    return reworded or given not in ({}, {"units": 1})
