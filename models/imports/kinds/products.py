"""A list of products: a row gives one variant its source. A blank cell changes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Invalid, Problem
from models.imports.headings import of
from models.imports.kind import Decision, Effect, Kind, Report, Row
from models.imports.moment import Moment
from models.imports.planning import Plan
from models.products import sources, typed, variants
from models.products.catalog import Catalog, Entry, Named
from models.products.tables import Variant
from models.products.terms import OPTIONS, Terms
from models.rules import parse_fields
from models.tasks import fields, goods, sales

_NAMES = {"title": fields.RULES["title"]} | {
    name: sales.RULES[name] for name in ("sku", "listing", "sold_variant")
}


class Line(NamedTuple):
    named: Named
    given: dict[str, Any]  # The terms that the row has.


def _read(row: Row) -> Line:
    values = parse_fields({**_NAMES, **typed.RULES, "marketplace": goods.marketplace}, row.typed)
    title, sku, listing, sold_variant = (values.pop(name) for name in _NAMES)
    if not (title or sku):
        raise Invalid("invalid_fields", [Problem("product_unnamed", field="title")])
    marketplace = values.pop("marketplace")
    if marketplace and values["goods"] and not goods.parse(row.typed["goods"]).marketplace:
        values["goods"] = (marketplace, values["goods"][1])
    named = Named(title, sku, listing, sold_variant, *variants.split(sold_variant))
    return Line(named, typed.as_terms(values))


def _show(line: Line) -> dict[str, str]:
    return line.named._asdict() | typed.as_text(line.given)


class Lessons:
    """What the rows would teach each product at this moment."""

    def __init__(self, project_id: int, rows: Sequence[Row]) -> None:
        self.catalog = Catalog(project_id, {row.value.named for row in rows})
        self.taught: dict[Entry, dict[int, Terms]] = defaultdict(dict)
        self._first_rows: dict[int, int] = {}
        found = [self._named_by(row.value) for row in rows]
        alone = {some[0] for _, some in found if len(some) == 1}
        effects = []
        for row, (entry, some) in zip(rows, found, strict=True):
            # A row about a whole product leaves out the variants that have rows of their own.
            its = some if len(some) == 1 else [v for v in some if v not in alone]
            each = [self._learn(row, entry, variant.id) for variant in its]
            each.append(Effect(row.number, "source_same"))
            effects.append(min(each, key=lambda effect: list(KIND.effects).index(effect.name)))
        self.report = Report(effects)

    def _named_by(self, line: Line) -> tuple[Entry, list[Variant]]:
        if line.given.keys().isdisjoint(OPTIONS):
            return self.catalog.all_of(line.named)
        entry, variant = self.catalog.find(line.named)
        return entry, [variant]

    def _learn(self, row: Row, entry: Entry, variant_id: int) -> Effect:
        if (first := self._first_rows.setdefault(variant_id, row.number)) != row.number:
            return Effect(row.number, "variant_again", [Problem("variant_again", {"row": first})])
        before = start = entry.terms[variant_id]
        if not entry.source and (above := next(iter(self.taught[entry].values()), None)):
            # Later rows of a new product follow its first.
            start = above._replace(color="", size="")
        wanted = start._replace(**row.value.given)
        if not wanted.goods_id:
            return Effect(row.number, "no_source")
        named = row.value.named
        if named.sold_variant and (wanted.color or wanted.size):
            # Where it is sold with no colour, or no size, it is bought with none.
            wanted = wanted._replace(
                color=wanted.color or ("" if named.color else fields.NONE),
                size=wanted.size or ("" if named.size else fields.NONE),
            )
        self.taught[entry][variant_id] = wanted
        if not before.goods_id:
            return Effect(row.number, "source_added")
        old, new = typed.as_text(before._asdict()), typed.as_text(wanted._asdict())
        if changed := [name for name in new if new[name] != old[name]]:
            was = " / ".join(old[name] or "—" for name in changed)
            why = Problem("source_changes", {"fields": changed, "old": was})
            return Effect(row.number, "source_changed", [why])
        return Effect(row.number, "source_same")


def _decide(actor: Actor, plan: Plan) -> Decision:
    as_of, expected = Moment.now(), Lessons(actor.project_id, plan.valid)

    def apply(tx: Write, _import_id: int) -> Report:
        lessons = Lessons(tx.project_id, plan.valid) if as_of.is_outdated() else expected
        lessons.catalog.save()
        sources.teach(tx, "source.imported", lessons.taught, update_drafts=False)
        return lessons.report

    return Decision(expected.report, apply)


KIND = Kind(
    name="products",
    headings={
        "sku": of("sku"),
        "title": of("title"),
        "sold_variant": ("销售规格", "Variant sold", *of("variant")),
        "listing": ("店铺商品ID", "Listing ID"),
        "goods": ("货源商品", "货源", "货源链接", *of("goods", "link", "listing")),
        "marketplace": of("marketplace"),
        "color": of("color"),
        "size": of("size"),
        "units": ("每份件数", "倍数", "Units per sale"),
        "unit_price_cap": ("Cap per unit", "采购价", "进货价", *of("unit_price_cap")),
        "shipping": ("运费", "邮费", "快递费"),
    },
    needs=("sku", "title"),
    read=_read,
    decide=_decide,
    effects={
        "variant_again": "attention",
        "source_changed": "warning",
        "no_source": "warning",
        "source_added": "success",
        "source_same": "",
    },
    shown=("title", "sku", "sold_variant", *typed.RULES),
    show=_show,
)
