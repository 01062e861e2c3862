"""What each row of sales or of a purchase list does: decided for a preview, then applied."""

from collections.abc import Collection, Sequence
from typing import Any

from models import money
from models.access.tables import Project
from models.access.writing import Write
from models.buying import stopping
from models.errors import Problem
from models.imports import changes
from models.imports.matching import Match, Matcher
from models.imports.moment import Moment
from models.imports.offers import BUY, CANCEL, SKIP, Offer
from models.imports.verdicts import Finding, Verdict, about, facts_of, stage
from models.imports.work import Addition, Relisted, Work
from models.products.catalog import Catalog, Named
from models.tasks import fields, sales, tasks
from models.tasks.fields import Draft
from models.tasks.sales import Known
from models.tasks.states import DRAFT
from models.tasks.tasks import Task

_WHY_HELD = {"doubt_export": "held_export", "maybe_canceled": "held_canceled"}


class Outcome:
    """What importing would do at this moment. `again` has the rows that someone chose to repeat."""

    def __init__(
        self, project_id: int, offers: Sequence[Offer], again: Collection[int] = ()
    ) -> None:
        self._offers, self._again, self._as_of = offers, again, Moment.now()
        self._matcher = Matcher(project_id, offers)
        self._all_held = Project.get_by_id(project_id).imports_held
        self._seen: set[int] = set()  # Sales that a row has spoken for.
        self.work = Work(Catalog(project_id, {named for each in offers if (named := _named(each))}))
        self.waits_for_products = False
        self.verdicts = [self._decide(match) for match in self._matcher.matches]

    @property
    def new(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.makes_a_task]

    @property
    def total_price_cap(self) -> money.Fen:
        return sum(verdict.draft.total_price_cap or 0 for verdict in self.new)

    def apply(self, tx: Write, import_id: int) -> "Outcome":
        """Do it all. If anything that matters has been written since, it is decided anew first."""
        outcome = self
        if self._as_of.is_outdated(self.work.touched_sales()):
            outcome = Outcome(tx.project_id, self._offers, self._again)
            outcome.work.prepared = self.work.prepared
        outcome.work.do(tx, import_id)
        return outcome

    def _decide(self, match: Match) -> Verdict:
        offer = match.offer
        if match.lines:
            pressing = min(
                map(self._decide, match.lines), key=lambda v: list(Finding).index(v.finding)
            )
            return pressing._replace(draft=offer.draft)
        sale = match.sale and self._matcher.meant_by(match.sale)
        if offer.status != BUY:
            return self._not_to_buy(match, sale)
        if first := match.repeats:
            if offer.wording.line and offer.wording == first.offer.wording:
                why = Problem("duplicate_row", {"row": first.offer.row})
                return Verdict(offer.row, Finding.KNOWN, offer.draft, why)
            earlier = self._matcher.meant_by(first.sale).task if first.sale else None
            return self._add(match, beside=earlier)
        if not sale or match.doubt:
            return self._add(match, beside=sale.task if sale else None)
        is_first = sale.id not in self._seen
        self._seen.add(sale.id)
        may_repeat = is_first and not (sale.living and offer.wording.reference)
        if may_repeat and offer.row in self._again:
            verdict = self._add(match, after=None if sale.living else sale.task)
        elif sale.living and is_first:
            verdict = self._known(match, sale)
            if match.is_perhaps_canceled and stopping.is_in_time(sale.task):
                verdict = self._perhaps_canceled(offer, sale)
        elif sale.canceled and is_first and offer.sold.of_shop:  # A refund can be withdrawn.
            verdict = about(offer, Finding.DIFFERS, "duplicate_canceled", sale)
        else:
            verdict = about(
                offer, Finding.KNOWN, "duplicate" if sale.living else "duplicate_abandoned", sale
            )
        return verdict._replace(may_repeat=may_repeat)

    def _add(self, match: Match, beside: Task | None = None, after: Task | None = None) -> Verdict:
        offer, draft, variant_id = match.offer, match.offer.draft, None
        columns: dict[str, Any] = {}
        if offer.sold.of_shop and not draft.ship_to:
            draft = draft._replace(ship_to=self._matcher.address_of(offer))
        if named := _named(offer):
            entry, variant = self.work.catalog.find(named)
            terms = entry.terms[variant.id]
            draft = terms.completed(draft, draft.quantity)
            columns["product_id"], variant_id = entry.id, variant.id
            is_waiting = bool(fields.lacking(draft)) and not terms.is_complete
            self.waits_for_products |= is_waiting and not match.doubt
        was_on_its_way = offer.exported and offer.exported.status not in ("", DRAFT)
        doubt = match.doubt or ("doubt_export" if was_on_its_way and not match.sale else "")
        doubt = doubt or ("maybe_canceled" if match.is_perhaps_canceled else "")
        doubt = doubt or ("restored" if self._all_held else "")
        doubt = doubt or (after.reason if after and after.held else "")
        if doubt:
            columns |= {"held": True, **tasks.because(doubt)}
        self.work.additions.append(Addition(match, draft, variant_id, columns, beside, after))
        if not doubt:
            return Verdict(offer.row, Finding.NEW, draft)
        if match.repeats:
            why = Problem("held_repeat", {"row": match.repeats.offer.row})
        elif beside:
            why = Problem("held_beside", {"task": beside.task_id, "task_status": beside.status})
        else:
            why = Problem(_WHY_HELD.get(doubt, "held_unaccounted"))
        return Verdict(offer.row, Finding.HELD, draft, why, beside.task_id if beside else "")

    def _known(self, match: Match, sale: Known) -> Verdict:
        offer, task = match.offer, sale.task
        if not match.task:
            earlier = [*(match.sale or sale).listed, *sale.listed] or sale.wordings
        elif (
            match.task == task and offer.exported and offer.exported.version in (None, task.version)
        ):
            earlier = [sales.wording_of(task)]
        else:  # An export of a task that has moved on since has no news.
            earlier = [offer.wording]
        is_another = bool(offer.sold.sold_variant) and changes.is_another_variant(
            sale, earlier, offer.wording
        )
        draft, news = changes.of(sale, earlier, offer, lambda: self._completed(offer))
        if not match.task:
            self.work.relisted.append(Relisted(offer, match.sale or sale, sale, "quantity" in news))
        came_later = bool(offer.sold.sold_variant and sale.variant_id and not sale.sold_variant)
        if is_another or came_later:
            self._note_variant(offer, sale)
        if is_another or (came_later and fields.is_no_variant(draft.color, draft.size)):
            news = [*news, "sold_variant"]
            self.work.other_variant.add(task)
            if stopping.is_in_time(task):
                draft = changes.in_variant(draft, self._completed(offer))
                if is_another:
                    self.work.held[task] = ("variant_changed", offer.sold.sold_variant)
        if news:
            self.work.amended[task] = draft
            code = "changed_variant" if task in self.work.held else f"changed_{stage(task)}"
            return about(offer, Finding.CHANGED, code, sale, fields=news)
        if draft != task.draft:
            self.work.filled[task] = draft
        said = offer.draft._replace(quantity=None) if offer.sold.of_shop else offer.draft
        if why := changes.difference(said, draft, facts_of(sale)):
            return Verdict(offer.row, Finding.DIFFERS, offer.draft, why, task.task_id)
        if draft != task.draft:
            return about(offer, Finding.FILLED, "duplicate_fills", sale)
        return about(offer, Finding.KNOWN, "duplicate", sale)

    def _note_variant(self, offer: Offer, sale: Known) -> None:
        """Store the sale's new variant, or a change of source would bring the old one back."""
        variant_id = sale.variant_id
        if named := _named(offer):
            entry, variant = self.work.catalog.find(named)
            variant_id = variant.id if entry.id == sale.task.product_id else variant_id
            self.waits_for_products |= not entry.terms[variant.id].is_complete
        self.work.variants[sale.id] = (offer.sold.sold_variant, variant_id)

    def _completed(self, offer: Offer) -> Draft:
        if not (named := _named(offer)) or offer.exported:
            return offer.draft
        entry, variant = self.work.catalog.find(named)
        return entry.terms[variant.id].completed(offer.draft, offer.draft.quantity)

    def _not_to_buy(self, match: Match, sale: Known | None) -> Verdict:
        offer = match.offer
        passed = Verdict(
            offer.row, Finding.NOT_TO_BUY, offer.draft, Problem(f"status_{offer.status}")
        )
        if offer.status == CANCEL and (not sale or match.doubt):
            self.work.canceled_lines.append(offer)
        if not sale or sale.id in self._seen or sale.canceled:
            return passed
        task = sale.task
        if match.doubt:
            is_likely = offer.status == CANCEL and match.is_close
            return self._perhaps_canceled(offer, sale) if is_likely else passed
        self._seen.add(sale.id)
        if offer.status == CANCEL:
            self.work.canceled_sales.append(sale.id)
            # The row is that of a held draft, which may itself be an earlier sale.
            if earlier := self._matcher.unaccounted_for(sale.doubt_id):
                return self._perhaps_canceled(offer, earlier)
        elif offer.status == SKIP and stopping.is_in_time(task):
            self.work.needless.append(task)
        else:
            return passed
        return (
            about(offer, Finding.STOPPED, f"stopped_{stage(task)}", sale) if sale.living else passed
        )

    def _perhaps_canceled(self, offer: Offer, sale: Known) -> Verdict:
        if not stopping.is_in_time(sale.task):
            return about(offer, Finding.STOPPED, "stopped_perhaps_late", sale)
        self.work.held[sale.task] = ("maybe_canceled", "")
        return about(offer, Finding.STOPPED, "stopped_perhaps", sale)


def _named(offer: Offer) -> Named | None:
    """A purchase list names its own goods, unless all it has is the shop's SKU."""
    draft, sold = offer.draft, offer.sold
    lacks_goods = not (draft.goods_id or draft.goods_url)
    if not (sold.of_shop or (sold.sku and lacks_goods)) or not (draft.title or sold.sku):
        return None
    return Named(draft.title, sold.sku, sold.listing, sold.sold_variant, sold.color, sold.size)
