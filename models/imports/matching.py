"""Which earlier sale each row is, or may be.

Rows and sales are paired one to one, in passes from the surest likeness to the weakest. So equal
rows are counted, and a sale that one row accounts for raises no doubt about another.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product

from models import clock, database
from models.imports import cancellations, likeness, running_lists, whole_orders
from models.imports.likeness import Likeness
from models.imports.offers import BUY, CANCEL, SKIP, Offer
from models.tasks import sales, tasks, wordings
from models.tasks.sales import Known
from models.tasks.tables import Sale
from models.tasks.tasks import Task
from models.tasks.wordings import Wording

# These keep an import's cost from growing with the table. No known row is missed through them.
_COMPARED_WITH_A_ROW = 200
_NEWEST_SALES = 1000
_SALES_OF_A_YEAR = 100_000
_A_SEASON = 90 * clock.DAY


@dataclass(eq=False, slots=True)
class Match:
    offer: Offer
    sale: Known | None = None  # The one whose wording it matched, which may be an alias.
    doubt: str = ""  # Why it only may be that sale.
    is_close: bool = True  # More than the reference is alike.
    task: Task | None = None  # The one that a row of our own export names.
    repeats: "Match | None" = None  # A row of the same file that has the same line.
    is_perhaps_canceled: bool = False  # By an earlier file, or by a row with no line number.
    lines: "list[Match]" = field(default_factory=list)  # If the row is about a whole order.


class Matcher:
    def __init__(self, project_id: int, offers: Sequence[Offer]) -> None:
        self.project_id = project_id
        self.matches = [Match(offer) for offer in offers]
        self.sales: dict[int, Known] = {}
        self._taken: set[int] = set()
        self._let_the_later_row_count()
        # Of two equal rows, the one that is still to be bought is the live sale.
        self._left = sorted(self.matches, key=lambda match: match.offer.status != BUY)

        self._by_task_id()
        keys = {key for match in self._left for key in match.offer.keys_to_look_up}
        self._load(sales.under(project_id, keys))
        self._orders: dict[str, list[Known]] = defaultdict(list)
        for sale in self.sales.values():
            if sale.task.reference and not sale.is_alias:
                self._orders[wordings.plain(sale.task.reference)].append(sale)
        if all(whole_orders.names_no_item(offer) for offer in offers):
            self._find_whole_orders()
        self._pair(likeness.KNOWN, self.sales.values())
        canceled = cancellations.among(project_id, (match.offer for match in self._left))
        for match in self._left:
            match.is_perhaps_canceled |= match.offer in canceled
        self._find_repeats()
        self._pair(likeness.SAME_ORDER, self.sales.values())
        self._pair(likeness.SAME_BUT_A_COLUMN, self._without_reference())
        if any(match.offer.draft.ship_to for match in self._left):
            self._doubt_fewer_columns()
        if any(not match.offer.wording.reference for match in self._left):
            self._doubt_unreferenced()

    def meant_by(self, sale: Known) -> Known:
        return sales.meant_by(sale, self.sales)

    def unaccounted_for(self, sale_id: int | None) -> Known | None:
        """That sale, if it is live and no row has it."""
        if not sale_id:
            return None
        if sale_id not in self.sales:
            self._load([sale_id])
        sale = self.meant_by(self.sales[sale_id])
        return sale if sale.living and sale.id not in self._taken else None

    def address_of(self, offer: Offer) -> str:
        """The address that another line of its order has."""
        others = self._orders.get(offer.wording.reference, ())
        return next((sale.task.ship_to for sale in others if sale.task.ship_to), "")

    def _let_the_later_row_count(self) -> None:
        """Several days' exports in one sheet have a line both before and after it has ended."""
        ended = {
            likeness.line_of(match.offer.wording): status
            for status in (SKIP, CANCEL)
            for match in self.matches
            if match.offer.status == status and match.offer.wording.reference
        }
        for match in self.matches if ended else ():
            row = match.offer.wording
            if match.offer.status == BUY and (status := ended.get(likeness.line_of(row))):
                if row.line:
                    match.offer = replace(match.offer, status=status)
                else:
                    match.is_perhaps_canceled = status == CANCEL

    def _find_whole_orders(self) -> None:
        rows = Counter(match.offer.wording.reference for match in self.matches)
        for match in self._left:
            if rows[reference := match.offer.wording.reference] == 1:
                found = whole_orders.lines(match.offer, self._orders.get(reference, ()))
                match.lines = [
                    Match(offer, sale, "" if is_sure else "doubt_order")
                    for offer, sale, is_sure in found
                ]
        self._left = [match for match in self._left if not match.lines]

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

    def _newest(self, *conditions: object) -> list[int]:
        first = database.next_ids("sale", 1).start - max(_NEWEST_SALES, 2 * len(self.matches))
        ours = Sale.select(Sale.id).where(Sale.project == self.project_id)
        return list(ours.where(Sale.id > first, *conditions).scalars())

    def _doubt_fewer_columns(self) -> None:
        """No key finds a sale whose list was read without its reference and some other column."""
        self._load(self._newest(Sale.reference == ""))
        index = defaultdict(list)
        for sale in self._without_reference():
            if sale.living and sale.id not in self._taken and (parts := sale.task.ship_to.split()):
                for name in likeness.bare_names(*sale.wordings):
                    index[name, max(parts, key=len)].append(sale)
        for match in self._left if index else ():
            offer = match.offer
            keys = product(likeness.bare_names(offer.wording), offer.draft.ship_to.split())
            for sale in islice(chain(*(index.get(key, ()) for key in keys)), _COMPARED_WITH_A_ROW):
                if sale.id not in self._taken and likeness.had_fewer_columns(offer, sale):
                    match.sale, match.doubt = sale, "doubt_reworded"
                    self._taken.add(sale.id)
                    break
        self._settle()

    def _doubt_unreferenced(self) -> None:
        """Rows with no reference are also compared with the newest sales, and with their list."""
        self._left = [match for match in self._left if not match.offer.wording.reference]
        last = database.next_ids("sale", 1).start
        keys = {key for match in self._left for key in match.offer.wording.keys_with_reference()}
        known = [m for m in self.matches if m.sale and not (m.doubt or m.offer.wording.reference)]
        lists = {match.sale.listed_in for match in known if match.sale} - {None}
        ours = Sale.select(Sale.id).where(Sale.project == self.project_id)
        self._load(sales.under(self.project_id, keys, after=last - _SALES_OF_A_YEAR))
        self._load(self._newest())
        self._load(ours.where(Sale.listed_in.in_(list(lists))).scalars())
        self._pair(likeness.SAME_BUT_A_COLUMN, self.sales.values())

        free = [
            sale
            for sale in self.sales.values()
            if sale.listed_in and sale.id not in self._taken and not sale.task.reference
        ]
        rows = [match.offer.wording for match in self.matches]
        unpaired = [match.offer.wording for match in self._left]
        warehouses = running_lists.warehouses_of(rows, free)
        lists |= running_lists.edited_throughout(unpaired, len(rows), free, warehouses)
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
