"""A list of products: a row gives one variant its source. A blank cell changes nothing."""

from collections.abc import Sequence

from models.access.actors import Actor
from models.errors import Invalid, Problem
from models.imports.applying import products as applying
from models.imports.applying.products import Line
from models.imports.effects import Decision
from models.imports.plan import Plan
from models.imports.reading import statements
from models.imports.rows import Row
from models.products import variants
from models.products.catalog import Named
from models.rules import parse_fields
from models.sources import typed
from models.tasks import goods

EFFECTS = applying.EFFECTS

_NAMES = {name: statements.RULES[name] for name in ("title", "sku", "listing", "sold_variant")}


def read(_plan: Plan, rows: Sequence[Row]) -> None:
    for row in rows:
        row.take(_line)


def show(line: Line) -> dict[str, str]:
    return line.named._asdict() | typed.as_text(line.given) | {"part": line.part}


def decide(actor: Actor, plan: Plan) -> Decision:
    return applying.decide(actor, [(row.number, row.value) for row in plan.valid])


def _line(row: Row) -> Line:
    rules = {**_NAMES, **typed.RULES, "marketplace": goods.marketplace, "part": typed.part}
    values = parse_fields(rules, row.typed)
    title, sku, listing, sold_variant = (values.pop(name) for name in _NAMES)
    if not (title or sku):
        raise Invalid("invalid_fields", [Problem("product_unnamed", field="title")])
    marketplace, part = values.pop("marketplace"), values.pop("part")
    named = Named(title, sku, listing, sold_variant, *variants.split(sold_variant))
    return Line(named, typed.as_terms(values, marketplace), part)
