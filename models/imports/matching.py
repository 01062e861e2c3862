"""Which earlier sale each row is, or may be.

Rows and sales are paired one to one, in passes from the surest likeness to the weakest. So equal
rows are counted, and a sale that one row accounts for raises no doubt about another.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from models import clock, database
from models.imports import likeness
from models.imports.likeness import Likeness
from models.imports.offers import BUY, Offer
from models.tasks import sales, tasks
from models.tasks.sales import Known
from models.tasks.tables import Sale
from models.tasks.tasks import Task
from models.tasks.wordings import Wording

# These bounds keep an import's cost apart from the size of the table. None limits a known row.
_COMPARED_WITH_A_ROW = 200
_NEWEST_SALES = 1000
_SALES_OF_A_YEAR = 100_000
_A_SEASON = 90 * clock.DAY
_ROWS_TO_A_WAREHOUSE = 3


@dataclass(eq=False, slots=True)
class Match:
    offer: Offer
    sale: Known | None = None  # The one whose wording it matched, which may be an alias.
    doubt: str = ""  # Why it only may be that sale.
    is_close: bool = True  # More than the reference is alike.
    task: Task | None = None  # The one that a row of our own export names.
    repeats: "Match | None" = None  # A row of the same file that has the same line.


class Matcher:
    def __init__(self, project_id: int, offers: Sequence[Offer]) -> None:
        self.project_id = project_id
        self.matches = [Match(offer) for offer in offers]
        self.sales: dict[int, Known] = {}
        self._taken: set[int] = set()
        # Of two equal rows, the one that is still to be bought is the live sale.
        self._left = sorted(self.matches, key=lambda match: match.offer.status != BUY)

        self._by_task_id()
        keys = {key for match in self._left for key in match.offer.keys_to_look_up}
        self._load(sales.under(project_id, keys))
        self._pair(likeness.KNOWN, self.sales.values())
        self._find_repeats()
        self._pair(likeness.SAME_ORDER, self.sales.values())
        self._pair(likeness.SAME_BUT_A_COLUMN, self._without_reference())
        if any(not match.offer.wording.reference for match in self._left):
            self._doubt_unreferenced()

    def meant_by(self, sale: Known) -> Known:
        return sales.meant_by(sale, self.sales)

    def unaccounted_for(self, sale_id: int | None) -> Known | None:
        """That sale, if it is live and no row has it."""
        self._load([sale_id] if sale_id else [])
        sale = self.meant_by(self.sales[sale_id]) if sale_id else None
        return sale if sale and sale.living and sale.id not in self._taken else None

    def _load(self, ids: Iterable[int]) -> None:
        self.sales = sales.load(set(ids) - self.sales.keys()) | self.sales

    def _by_task_id(self) -> None:
        ids = {match.offer.exported.task_id for match in self._left if match.offer.exported}
        found = {task.task_id: task for task in tasks.by_ids(self.project_id, ids)}
        self._load(task.sale_id for task in found.values())
        for match in self._left if found else ():
            task = found.get(match.offer.exported.task_id) if match.offer.exported else None
            if task and likeness.is_export_of(match.offer, task):
                match.task, match.sale = found.pop(task.task_id), self.sales[task.sale_id]
                self._taken.add(task.sale_id)
        self._settle()

    def _pair(self, passes: Iterable[Likeness], among: Iterable[Known]) -> None:
        ranked = sorted(among, key=lambda sale: (not self.meant_by(sale).living, sale.id))
        for like in passes:
            free = [sale for sale in ranked if sale.id not in self._taken]
            if like.doubt:
                free = [sale for sale in free if self.meant_by(sale).living]
            if free and self._left:
                self._pass(like, free)
                self._settle()

    def _pass(self, like: Likeness, free: Sequence[Known]) -> None:
        index: dict[Hashable, list[tuple[Known, Wording]]] = defaultdict(list)
        for sale in reversed(free):  # The first choice goes last, where taking it is cheap.
            for wording in sale.wordings:
                for key in like.keys(wording):
                    index[key].append((sale, wording))
        for match in self._left:
            row = match.offer.wording
            for key in like.keys(row):
                others = index.get(key, [])
                while others and others[-1][0].id in self._taken:
                    others.pop()
                for sale, wording in islice(reversed(others), _COMPARED_WITH_A_ROW):
                    if sale.id not in self._taken and like.fits(row, wording):
                        match.sale, match.doubt, match.is_close = sale, like.doubt, like.is_close
                        break
                if match.sale:
                    self._taken.update([match.sale.id] if like.is_close else [])
                    break

    def _settle(self) -> None:
        """After each pass. A row that accounts for a sale accounts for its aliases too."""
        self._left = [match for match in self._left if not (match.sale or match.repeats)]
        aliases = [
            (each.id, self.meant_by(each).id) for each in self.sales.values() if each.is_alias
        ]
        self._taken.update([meant for alias, meant in aliases if alias in self._taken])
        self._taken.update([alias for alias, meant in aliases if meant in self._taken])

    def _find_repeats(self) -> None:
        first: dict[Hashable, Match] = {}
        for match in [*(each for each in self.matches if each.sale), *self._left]:
            if match.offer.status == BUY and match.offer.wording.reference:
                earlier = first.setdefault(likeness.line_of(match.offer.wording), match)
                if earlier is not match and not match.sale:
                    match.repeats, match.doubt = earlier, "doubt_repeat"
        self._settle()

    def _without_reference(self) -> list[Known]:
        """With no address to tell them apart, an old restock would cast doubt on sales for good."""
        since = clock.now() - _A_SEASON
        return [
            sale
            for sale in self.sales.values()
            if any(
                not w.reference and (w.address or sale.created_at > since) for w in sale.wordings
            )
        ]

    def _doubt_unreferenced(self) -> None:
        """Rows with no reference are also compared with the newest sales, and with their list."""
        self._left = [match for match in self._left if not match.offer.wording.reference]
        last = database.next_ids("sale", 1).start
        keys = {key for match in self._left for key in match.offer.wording.keys_with_reference()}
        known = [m for m in self.matches if m.sale and not (m.doubt or m.offer.wording.reference)]
        lists = {match.sale.listed_in for match in known if match.sale} - {None}
        ours = Sale.select(Sale.id).where(Sale.project == self.project_id)
        newest = Sale.id > last - max(_NEWEST_SALES, 2 * len(self.matches))
        self._load(sales.under(self.project_id, keys, after=last - _SALES_OF_A_YEAR))
        self._load(ours.where(newest).scalars())
        self._load(ours.where(Sale.listed_in.in_(list(lists))).scalars())
        self._pair(likeness.SAME_BUT_A_COLUMN, self.sales.values())

        free = [
            sale
            for sale in self.sales.values()
            if sale.listed_in and sale.id not in self._taken and not sale.task.reference
        ]
        warehouses = self._warehouses(free)
        lists |= self._lists_edited_throughout(free, warehouses)
        missing = [sale for sale in free if sale.listed_in in lists]
        self._pair(likeness.same_row_edited(warehouses), missing)
        # Finished rows leave the top of a list, and other customers join at its foot.
        ids = [match.sale.id for match in known if match.sale]
        if ids and ids == sorted(ids):
            self._pair(
                likeness.SAME_BUT_THE_ADDRESS, [each for each in missing if each.id > ids[0]]
            )
            self._left = [match for match in self._left if match.offer.row < known[-1].offer.row]
        self._pair(likeness.SAME_BUT_THE_ADDRESS, missing)

    def _warehouses(self, earlier: Sequence[Known]) -> set[str]:
        """Addresses that say nothing about whose order a row is."""
        here = Counter(match.offer.wording.address for match in self.matches)
        there = Counter(sale.wordings[0].address for sale in earlier)
        shared = {
            address for address, rows in (here | there).items() if rows >= _ROWS_TO_A_WAREHOUSE
        }
        return {"", *shared, *(here if len(here) == 1 < len(self.matches) else ())}

    def _lists_edited_throughout(self, earlier: Sequence[Known], warehouses: set[str]) -> set[int]:
        """One customer may well order again. Two from the same list mean that this is that list."""
        lists_by_key = defaultdict(set)
        for sale in earlier:
            for key in likeness.customer_keys(sale.wordings[0], warehouses):
                lists_by_key[key].add(sale.listed_in or 0)
        rows: Counter[int] = Counter()
        for match in self._left:
            keys = likeness.customer_keys(match.offer.wording, warehouses)
            rows.update({each for key in keys for each in lists_by_key.get(key, ())})
        return {each for each, count in rows.items() if count >= min(2, len(self.matches))}
