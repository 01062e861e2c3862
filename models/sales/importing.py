"""What the rows of one file say to the sales that they are. Nothing here writes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from models import clock
from models.access.tables import Project
from models.chunks import chunked
from models.sales import (
    drafting,
    following,
    hearing,
    likeness,
    matching,
    own_shipments,
    stored,
    twins,
    whole_orders,
)
from models.sales.pairing import Match, Pairing
from models.sales.rows import BUY, STATUSES, UNPAID, SaleRow, Statement
from models.sales.stored import FIRST_STORE, StoredSale
from models.statements import Age, Heard
from models.tasks import alerts, wordings
from models.tasks.alerts import Alert
from models.tasks.states import DRAFT, IN_TIME
from models.tasks.tables import CanceledLine

Hold = tuple[str, dict[str, str]]  # An alert's code and facts.

_NOTHING = Heard({}, {})


class Result(NamedTuple):
    """What one row has said, and to which sales: several for a whole order, none if unpaid."""

    match: Match
    sales: Sequence[StoredSale] = ()
    heard: Heard = _NOTHING
    is_new: bool = False
    may_repeat: bool = False  # Someone may choose to buy it again.


@dataclass
class _Hearing:
    """One file being heard."""

    pairing: Pairing
    file_key: int
    as_of: clock.Instant
    now: clock.Instant
    ids: Iterator[int]
    holds: Mapping[Match, Hold]  # Why a row, if it is new, cannot simply be bought.
    orders: dict[str, list[StoredSale]] = field(default_factory=lambda: defaultdict(list))
    touched: dict[StoredSale, None] = field(default_factory=dict)
    spoken_for: dict[StoredSale, Match] = field(default_factory=dict)
    again: dict[int, Collection[str]] = field(default_factory=dict)

    def age(self, match: Match) -> Age:
        return Age(self.as_of, self.now, min(match.row.event_at or 0, self.now), self.file_key)


def decide(
    project_id: int,
    rows: Sequence[SaleRow],
    file_key: int,
    stores: Mapping[str, int],
    again: Collection[int] = (),
) -> tuple[list[Result], following.Plan]:
    """`again` has the numbers of the rows that someone chose to buy again."""
    matches = [matching.of(row, stores.get(row.store, 0)) for row in rows]
    pairing, now = matching.look_up(project_id, matches), clock.now()
    as_of = min(max((row.event_at or 0 for row in rows), default=0), now)
    state = _Hearing(
        pairing, file_key, as_of, now, count(stored.next_id()), _holds(project_id, matches)
    )
    for sale in pairing.sales.values():
        if sale.wordings and not (sale.same_as_id or sale.is_whole_order):
            state.orders[sale.wordings[0].reference].append(sale)
    state.orders.pop("", None)
    results = _hear_whole_orders(state)
    matching.pair(project_id, matches, pairing)
    # A row that an admin has called the same as another has the later word, and a row that
    # repeats another needs that one's sale.
    for match in sorted(
        matches, key=lambda m: (bool(m.repeats), not (m.sale and m.sale.same_as_id))
    ):
        if match not in results:
            results[match] = _hear(state, match, match.row.number in again)
    shipped = [
        s for each in results.values() if "is_shipped" in each.heard.added for s in each.sales
    ]
    own_shipments.recognize(project_id, shipped)
    related = [pairing.sales.get(a.sale_id) for sale in state.touched for a in sale.alerts]
    related += [pairing.sales.get(a.other_id or 0) for sale in state.touched for a in sale.alerts]
    sales = list(state.touched | dict.fromkeys(filter(None, related)))
    return [results[match] for match in matches], following.plan(project_id, sales, state.again)


def _hear_whole_orders(state: _Hearing) -> dict[Match, Result]:
    results, rows = {}, defaultdict[str, list[Match]](list)
    for each in state.pairing.left:
        rows[each.wording.reference].append(each)
    for reference, lines in state.orders.items():
        if len(its := rows[reference]) == 1 and whole_orders.is_about_lines(match := its[0], lines):
            said_of, doubted = whole_orders.said_of(match, lines)
            heard = [hearing.hear(sale, said, state.age(match)) for sale, said in said_of.items()]
            for sale in doubted:  # An answer stands for as long as the row says the same.
                facts = {"status": match.row.said.status, "refunded": match.row.said.refunded}
                alerts.update(sale.alerts, [Alert("maybe_canceled", sale.id, facts)])
            state.touched |= dict.fromkeys(lines)
            results[match] = Result(match, lines, max(heard, key=lambda each: len(each.news)))
    state.pairing.left = [match for match in state.pairing.left if match not in results]
    return results


def _hear(state: _Hearing, match: Match, is_again: bool) -> Result:
    said = match.row.said
    sale = match.sale and state.pairing.meant_by(match.sale)
    if first := match.repeats:
        sale = first.sale and state.pairing.meant_by(first.sale)
        if sale and match.wording.line and match.wording == first.wording:
            # Several days' exports in one sheet have a line both before and after it has ended.
            if STATUSES.index(said.status) > STATUSES.index(first.row.said.status):
                return Result(match, [sale], hearing.adopt(sale, said, state.age(match)))
            return Result(match, [sale])
    if not (sale and match.is_sure):
        return _add(state, match, beside=sale)
    if state.spoken_for.setdefault(sale, match) is not match:
        return Result(match, [sale])
    state.touched[sale] = None
    heard = _hear_export(sale, match) if match.row.exported else _hear_known(state, match, sale)
    is_over = bool(sale.tasks or not sale.is_wanted) and not sale.living
    may_repeat = said.status == BUY and (is_over or not match.wording.reference)
    if may_repeat and is_again:
        if not is_over:
            return _add(state, match)._replace(may_repeat=True)
        hearing.settle(sale, state.now, [*sale.record.disputed], take=True)
        hearing.want(sale)
        state.again[sale.id] = {task.part for task in sale.tasks}
        lines = {line.id: line for line in state.orders.get(match.wording.reference, ())}
        if (twin := sale.task and twins.alike(sale.task.draft, lines, sale)) and twin.sale.living:
            sale.may_be(twin.sale, stops_it=False)
    return Result(match, [sale], heard, may_repeat=may_repeat)


def _hear_known(state: _Hearing, match: Match, sale: StoredSale) -> Heard:
    if sale.is_whole_order and match.row.half != "orders":
        kept = (*whole_orders.SHARED, "status")
        sale.record.said = {n: value for n, value in sale.record.said.items() if n in kept}
        state.orders[match.wording.reference].append(sale)
        sale.is_whole_order, sale.wordings = False, []
    heard = hearing.hear(sale, match.row.said, state.age(match), match.row.given)
    worded = match.sale or sale
    if worded.wordings[-1:] != [match.wording]:
        is_current = not (heard.is_older or heard.disputed)
        others = [each for each in worded.wordings if each != match.wording]
        others.insert(len(others) if is_current else 0, match.wording)
        worded.wordings, worded.new_keys = others, match.keys
    worded.listed_in, state.touched[worded] = state.file_key, None
    return heard


def _hear_export(sale: StoredSale, match: Match) -> Heard:
    """Our own export says nothing new, unless a person has edited it and the task has not moved."""
    task, exported, said = match.task, match.row.exported, match.row.said
    if not (task and exported and exported.version in (None, task.version)):
        return _NOTHING
    if task.status not in IN_TIME or not (
        need := following.needs_of([sale])[sale.id].get(task.part)
    ):
        return _NOTHING
    draft = task.draft
    values = {
        n: new for n in draft._fields if (new := getattr(said, n)) and new != getattr(draft, n)
    }
    changed = {name: values[name] for name in values.keys() & {"ship_to", "quantity"}}
    blanks = [
        n for n in values if not getattr(draft, n) or (n == "marketplace" and not draft.goods_id)
    ]
    added = {name: values[name] for name in blanks if task.status == DRAFT}
    if added or changed:
        drafting.correct(sale, need, draft, draft._replace(**added | changed))
    return Heard(added, {name: value for name, value in changed.items() if name not in added})


def _add(state: _Hearing, match: Match, beside: StoredSale | None = None) -> Result:
    """A new sale, which waits for an admin if it may be the one `beside` it."""
    said = match.row.said
    if said.status == UNPAID:
        return Result(match)
    sale = StoredSale(next(state.ids), state.now, match.store or FIRST_STORE)
    sale.listed_in, sale.wordings, sale.new_keys = state.file_key, [match.wording], match.keys
    sale.is_whole_order = match.row.half == "orders"
    if said.of_shop and not said.ship_to:
        said = _with_address_of(state.orders.get(match.wording.reference, ()), said)
    hearing.begin(sale, said, state.age(match))
    if beside and not (beside.is_wanted or sale.is_wanted):
        return Result(match)
    if beside:
        sale.may_be(beside)
        state.touched[beside] = None
    if match in state.holds and sale.is_wanted:
        code, facts = state.holds[match]
        sale.alert(code, **facts)
    state.pairing.sales[sale.id], state.touched[sale] = sale, None
    if not match.sale:
        match.sale, state.spoken_for[sale] = sale, match
    return Result(match, [sale], is_new=True)


def _with_address_of(lines: Sequence[StoredSale], said: Statement) -> Statement:
    """One address serves every line of its order."""
    for wish in (sale.wish for sale in lines):
        if wish.ship_to:
            return said._replace(ship_to=wish.ship_to, note=said.note or wish.note)
    return said


def _holds(project_id: int, matches: Sequence[Match]) -> dict[Match, Hold]:
    if Project.get_by_id(project_id).imports_held:
        return dict.fromkeys(matches, ("maybe_bought", {"why": "restored"}))
    found = {
        match: ("maybe_bought", {"why": "exported"})
        for match in matches
        if (its := match.row.exported) and (its.alerts or its.status not in ("", DRAFT))
    }
    canceled = CanceledLine.select(CanceledLine.key).where(CanceledLine.project == project_id)
    if canceled.exists():
        by_key = {wordings.key_of(repr(likeness.line_of(m.wording))): m for m in matches}
        for some in chunked(by_key, 1000):
            keys = canceled.where(CanceledLine.key.in_(some)).scalars()
            found |= {by_key[key]: ("maybe_canceled", {}) for key in keys}
    return found
