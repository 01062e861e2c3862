"""What the rows of sales or of a purchase list do."""

from collections.abc import Collection, Sequence

from models.access.actors import Actor
from models.access.writing import Write
from models.imports import offers, outcome
from models.imports.effects import Decision, Effect, Report
from models.imports.offers import Offer
from models.products import variants
from models.sales.rows import CANCEL, EXCHANGE, REFUND, REFUND_ASKED, SKIP, SaleRow
from models.tasks.fields import Draft
from models.tasks.sales import Sold

EFFECTS = {
    **{"stopped": "attention", "changed": "warning", "held": "warning", "differs": "warning"},
    **{"incomplete": "warning", "new": "success", "filled": "success"},
    **{"known": "", "not_to_buy": ""},
}
_AS_OFFERED = {REFUND: CANCEL, REFUND_ASKED: CANCEL, EXCHANGE: SKIP}


def decide(actor: Actor, rows: Sequence[SaleRow], again: Collection[int]) -> Decision:
    """`again` has the numbers of the rows that someone chose to buy again."""
    decided = outcome.Outcome(actor.project_id, [_offer(row) for row in rows], again)
    expected = _report(rows, decided)

    def apply(tx: Write, import_id: int) -> Report:
        done = decided.apply(tx, import_id)
        return expected if done is decided else _report(rows, done)

    return Decision(expected, apply, decided.work.prepare)


def _offer(row: SaleRow) -> Offer:
    said = row.said
    draft = Draft(*(getattr(said, name) for name in Draft._fields))
    draft = draft._replace(marketplace=said.marketplace or Draft().marketplace)
    variant = (said.sold_variant, *variants.split(said.sold_variant))
    amount = None if said.currency else said.amount
    sold = Sold(said.line, said.sku, said.listing, *variant, amount, said.of_shop)
    exported = row.exported and offers.Exported(*row.exported[:4])
    status = _AS_OFFERED.get(said.status, said.status)
    return Offer(row.number, draft, sold, status, exported, row.given)


def _report(rows: Sequence[SaleRow], decided: outcome.Outcome) -> Report:
    effects = []
    for row, verdict in zip(rows, decided.verdicts, strict=True):
        reasons = [verdict.why] if verdict.why else verdict.obstacles()
        name = "incomplete" if verdict.finding == "new" and reasons else verdict.finding.value
        shown = row.said._replace(**verdict.draft._asdict())
        effects.append(
            Effect(row.number, name, reasons, verdict.task_id, shown, verdict.may_repeat)
        )
    return Report(effects, len(decided.new), decided.total_price_cap, decided.waits_for_products)
