"""Pairing rows with sales, one to one. So equal rows are counted, and a sale that one row
accounts for raises no doubt about another."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from models import clock, installation
from models.sales import likeness, stored
from models.sales.likeness import Rule
from models.sales.rows import SaleRow
from models.sales.stored import StoredSale
from models.tasks.states import CANCELED
from models.tasks.tasks import Task
from models.tasks.wordings import Wording

_COMPARED_WITH_A_ROW = 200  # Keeps a file of like rows from costing the square of their number.


@dataclass(eq=False, slots=True)
class Match:
    row: SaleRow
    wording: Wording
    keys: list[int]  # What a sale in these words is stored under.
    store: int = 0  # 0 if nothing says which.
    sale: StoredSale | None = None  # It may itself be the same as an earlier one.
    is_sure: bool = True
    task: Task | None = None  # The one that a row of our own export names.
    repeats: "Match | None" = None  # A row of the same file that has the same line.


@dataclass
class Pairing:
    left: list[Match]
    sales: dict[int, StoredSale] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)

    def load(self, ids: Iterable[int]) -> None:
        """A sale that is here already stays the object that it is."""
        self.sales = stored.load(set(ids) - self.sales.keys()) | self.sales

    def meant_by(self, sale: StoredSale) -> StoredSale:
        return stored.meant_by(sale, self.sales)

    def free(self) -> list[StoredSale]:
        """Those that no row has, with the wanted ones first."""
        found = (sale for sale in self.sales.values() if sale.id not in self.taken)
        return sorted(found, key=lambda sale: (not self.meant_by(sale).living, sale.id))

    def take(self, match: Match, sale: StoredSale, is_sure: bool = True) -> None:
        match.sale, match.is_sure = sale, is_sure
        self.taken.add(sale.id)

    def by_last_words(self) -> None:
        """As for nearly every row that is known, in any store."""
        index: dict[Wording, list[StoredSale]] = defaultdict(list)
        for sale in reversed(self.free()):
            for wording in sale.known_as[-1:]:
                index[wording].append(sale)
        for match in self.left if index else ():
            others = index.get(match.wording, [])
            for place in islice(reversed(range(len(others))), _COMPARED_WITH_A_ROW):
                if _can_be(match, others[place]):
                    self.take(match, others.pop(place))
                    break
        self.settle()

    def by(self, rule: Rule, among: Sequence[StoredSale], *, sharing: bool = False) -> None:
        """With `sharing`, a row that is left over may be a sale that another row may be too."""
        among = [sale for sale in among if sale.id not in self.taken]
        if not (among and self.left):
            return
        index: dict[Hashable, dict[StoredSale, list[Wording]]] = defaultdict(dict)
        for sale in among:
            for wording in sale.known_as:
                for key in rule.keys(wording):
                    index[key].setdefault(sale, []).append(wording)
        closest = {match: best for match in self.left if (best := self._best(rule, match, index))}
        for match in sorted(closest, key=lambda match: -closest[match][0]):
            _, sale = closest[match]
            if sale.id in self.taken:
                _, sale = self._best(rule, match, index) or (0, sale)
            if sharing or sale.id not in self.taken:
                self.take(match, sale, rule.is_sure)
                for key in (key for wording in sale.known_as for key in rule.keys(wording)):
                    index[key].pop(sale, None)
        self.settle()

    def settle(self) -> None:
        self.left = [match for match in self.left if not (match.sale or match.repeats)]

    def close_aliases(self) -> None:
        """A row that accounts for a sale accounts for all that are the same as it."""
        same = [(s.id, self.meant_by(s).id) for s in self.sales.values() if s.same_as_id]
        self.taken.update([meant for alias, meant in same if alias in self.taken])
        self.taken.update([alias for alias, meant in same if meant in self.taken])

    def _best(
        self, rule: Rule, match: Match, index: dict[Hashable, dict[StoredSale, list[Wording]]]
    ) -> tuple[float, StoredSale] | None:
        scored = (
            (likeness.closeness(match.wording, sale.known_as[-1]), sale)
            for sale in self._fitting(rule, match, index)
        )
        return max(scored, key=lambda each: each[0], default=None)

    def _fitting(
        self, rule: Rule, match: Match, index: dict[Hashable, dict[StoredSale, list[Wording]]]
    ) -> Iterator[StoredSale]:
        row = match.wording
        for key in rule.keys(row):
            for sale, wordings in islice(index.get(key, {}).items(), _COMPARED_WITH_A_ROW):
                if (
                    (rule.in_any_store or match.store in (0, sale.store))
                    and _can_be(match, sale)
                    and any(rule.fits(row, wording) for wording in wordings)
                    and (rule.is_sure or _is_worth_asking(row, self.meant_by(sale)))
                ):
                    yield sale


def _can_be(match: Match, sale: StoredSale) -> bool:
    """A row that was left out of a file is none of that file's other rows. And with no reference,
    the same thing on another date is another purchase."""
    if match.row.left_out_of == sale.listed_in:
        return False
    ours, its = match.row.said.sold_at, sale.record.said.get("sold_at")
    if match.wording.reference or not (ours and its) or ours == its:
        return True
    zone = installation.current().settings.timezone
    return clock.day_of(ours, zone) == clock.day_of(its, zone)


def _is_worth_asking(row: Wording, sale: StoredSale) -> bool:
    """A line that has ended matters only if this row may be just that line, still to buy."""
    if sale.is_wanted:
        return not sale.tasks or any(task.status != CANCELED for task in sale.tasks)
    return bool(row.reference) and any(likeness.share_a_name(row, w) for w in sale.known_as)
