"""What sales and purchase lists share: each row is offered as a sale."""

from collections.abc import Mapping, Sequence

from models import money
from models.access.actors import Actor
from models.errors import Invalid, Problem, TooLarge
from models.imports import amounts, headings, own_export, recognizing
from models.imports.applying import sales as applying
from models.imports.effects import Decision
from models.imports.kind import Kind, Row
from models.imports.planning import Plan
from models.imports.statuses import Statuses
from models.products import variants
from models.rules import Rule, parse_fields
from models.sales.rows import BUY, CANCEL, SKIP, UNPAID, SaleRow, Statement
from models.sheets import limits
from models.tasks import fields, sales
from models.tasks.fields import Draft

_SOLD: dict[str, Rule] = {
    **sales.RULES,
    "sale_amount": amounts.parse,
    "sale_price": amounts.parse,
}
_ONLY_TO_BUY = {"quantity", "total_price_cap", "ship_to", "note", "sale_amount", "sale_price"}
_NO_VARIANT = ("默认", "默認", "无", "default title")


def read(row: Row, typed: dict[str, str], of_shop: bool = False) -> Statement:
    status = CANCEL if "canceled_at" in typed else row.status or BUY
    try:
        return _line(dict(typed), status, of_shop)
    except Invalid as refusal:
        # A cancellation must get through, whatever is wrong with its address or its quantity.
        if status == BUY:
            raise
        spared = {problem.field for problem in refusal.problems} & _ONLY_TO_BUY
        return _line({name: typed[name] for name in typed.keys() - spared}, status, of_shop)


def _line(typed: dict[str, str], status: str, of_shop: bool) -> Statement:
    problems: list[Problem] = []
    if per_unit := typed.get("unit_price_cap"):
        typed["total_price_cap"] = per_unit
    for meaning in ("color_size", "size_color"):
        if meaning in typed:
            try:
                typed["color"], typed["size"] = _both(typed[meaning], meaning == "size_color")
            except Invalid as refusal:
                problems.append(refusal.as_problem("color"))
    if "sku" in typed and "title" not in typed and "goods" not in typed:
        typed["title"] = typed["sku"]
    draft, line, sku, listing, variant = Draft(), "", "", "", ""
    try:
        draft = fields.parse_draft(typed)
        draft = _multiplied(draft) if per_unit else draft
    except Invalid as refusal:
        problems += refusal.problems
    if not _SOLD.keys().isdisjoint(typed):
        try:
            line, sku, listing, variant, *_ = parse_fields(_SOLD, typed).values()
        except Invalid as refusal:
            problems += refusal.problems
    if problems:
        raise Invalid("invalid_fields", problems)
    said = Statement(status, status == SKIP, of_shop=of_shop, **draft._asdict())
    names_one = draft.goods_id or draft.goods_url or "marketplace" in typed
    marketplace = draft.marketplace if names_one else ""
    return said._replace(
        line=line, sku=sku, listing=listing, sold_variant=variant, marketplace=marketplace
    )


def _both(cell: str, size_first: bool) -> tuple[str, str]:
    """A platform labels every option that there is. In other text, one may have been forgotten."""
    color, size = variants.split(cell, size_first)
    if variants.is_labelled(cell) or color.lower() in _NO_VARIANT:
        return color or fields.NONE, size or fields.NONE
    return color, size


def _multiplied(draft: Draft) -> Draft:
    """A price for one is no cap on the total, so without a quantity the cap stays blank."""
    total = (draft.total_price_cap or 0) * (draft.quantity or 0)
    if total > money.MOST:
        problem = Problem("number_too_large", {"limit": money.show(money.MOST)}, "total_price_cap")
        raise Invalid("invalid_fields", [problem])
    return draft._replace(total_price_cap=total or None)


def _show(said: Statement) -> dict[str, str]:
    draft = Draft(*(getattr(said, name) for name in Draft._fields))
    amount = "" if said.amount is None else money.show(said.amount)
    of_sale = {"sku": said.sku, "sold_variant": said.sold_variant, "sale_amount": amount}
    return draft.as_typed() | of_sale


def _decide(actor: Actor, plan: Plan) -> Decision:
    rows, choices = plan.valid, plan.choices
    _require_within_limits([row.value for row in rows])
    is_export = plan.layout.is_our_export
    shares = amounts.shares([*plan.rows, *plan.left_out], each_its_own=is_export)
    exported = own_export.tasks_of(plan.layout, rows) if is_export else {}
    given = tuple(choices.values)
    sale_rows = [
        SaleRow(
            row.number,
            row.value._replace(amount=shares.get(row.number)),
            given=given,
            exported=exported.get(row.number),
        )
        for row in rows
    ]
    again = {row.number for row in rows} if choices.again else set(choices.again_rows)
    return applying.decide(actor, sale_rows, again)


def _require_within_limits(drafts: Sequence[Statement]) -> None:
    searchable = sum(len(d.title) + len(d.goods_id) + len(d.reference) for d in drafts)
    if searchable > limits.SEARCHABLE_TEXT:
        raise TooLarge("too_much_to_index", length=searchable, limit=limits.SEARCHABLE_TEXT)
    rest = sum(len(d.goods_url + d.color + d.size + d.ship_to + d.note) for d in drafts)
    if searchable + rest > limits.STORED_TEXT:
        raise TooLarge("too_much_content")


def _statuses() -> Statuses:
    known = {
        meaning: {action: headings.split(words) for action, words in values.items()}
        for meaning, values in headings.platforms()["statuses"].items()
    }
    return Statuses((BUY, UNPAID, SKIP, CANCEL), known)


def with_headings(own: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Every meaning in the order in which it is offered, with a kind's own headings added."""
    of = headings.of
    shared = {
        **{name: of(name) for name in ("title", "goods", "marketplace")},
        **{"color": of("supplier_color"), "size": of("supplier_size")},
        **{"color_size": of("supplier_variant"), "size_color": []},
        **{name: of(name) for name in ("quantity", "total_price_cap", "unit_price_cap")},
        **{name: of(name) for name in ("reference", "line", "sku")},
        **{"sold_variant": [], "sale_amount": of("sale_amount"), "sale_price": of("sale_price")},
        **{name: of(name) for name in ("sale_status", "after_sales_status", "shipping_status")},
        **{"canceled_at": of("canceled_at"), "ship_to": of("name", "phone", "address")},
        **{"note": of("note"), "which_price": of("cap")},
    }
    return {name: [*shared.get(name, []), *own.get(name, [])] for name in shared | dict(own)}


BASE = Kind(
    name="",
    headings={},
    needs=("title", "goods", "sku"),
    read=lambda row: read(row, row.typed),
    decide=_decide,
    effects=applying.EFFECTS,
    shown=(
        *("title", "sold_variant", "sku", "goods", "color", "size", "quantity"),
        *("total_price_cap", "sale_amount", "reference", "ship_to", "note"),
    ),
    show=_show,
    statuses=_statuses(),
    order="reference",
    ranked=("sku", "listing", "sale_amount", "sale_price"),
    fields={
        "unit_price_cap": ("total_price_cap",),
        "color_size": ("color", "size"),
        "size_color": ("color", "size"),
        "title_variant": ("title",),
    },
    given={
        name: fields.RULES[name]
        for name in ("color", "size", "quantity", "total_price_cap", "ship_to", "note")
    },
    examine=recognizing.examine,
)
