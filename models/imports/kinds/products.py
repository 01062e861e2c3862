"""A list of products: a row gives one variant its source. A blank cell changes nothing."""

from models.access.actors import Actor
from models.errors import Invalid, Problem
from models.imports.applying import products as applying
from models.imports.applying.products import Line
from models.imports.effects import Decision
from models.imports.headings import of
from models.imports.kind import Kind, Row
from models.imports.planning import Plan
from models.products import variants
from models.products.catalog import Named
from models.rules import parse_fields
from models.sources import typed
from models.tasks import fields, goods, sales

_NAMES = {"title": fields.RULES["title"]} | {
    name: sales.RULES[name] for name in ("sku", "listing", "sold_variant")
}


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


def _decide(actor: Actor, plan: Plan) -> Decision:
    return applying.decide(actor, [(row.number, row.value) for row in plan.valid])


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
    effects=applying.EFFECTS,
    shown=("title", "sku", "sold_variant", *typed.RULES),
    show=_show,
)
