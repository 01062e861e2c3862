"""Lists with no references, which a shop keeps editing and imports again.

Such rows can only be compared by what they say, so whatever is found here is a doubt.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, islice, product

from models import clock, database
from models.sales import likeness, stored
from models.sales.likeness import Rule, named
from models.sales.pairing import Match, Pairing
from models.sales.stored import StoredSale
from models.tasks.tables import Sale
from models.tasks.wordings import Wording

_ROWS_TO_A_WAREHOUSE = 3
# These keep an import's cost from growing with the table. No known row is missed through them.
_NEWEST_SALES = 1000
_SALES_OF_A_YEAR = 100_000
_A_SEASON = 90 * clock.DAY

_SAME_BUT_THE_ADDRESS = Rule(lambda w: named(w, w.rough_variant, w.quantity), is_sure=False)


def exist(project_id: int) -> bool:
    """Whether any sale has come without a reference. In most shops none has."""
    sql = "SELECT 1 FROM sale WHERE project_id = ? AND came_unreferenced LIMIT 1"
    return bool(database.value(sql, project_id))


def load(project_id: int, matches: Sequence[Match], pairing: Pairing) -> None:
    """The newest sales, those of the rows' own lists, and those that had a reference before."""
    last = stored.next_id()
    ours = Sale.select(Sale.id).where(Sale.project == project_id)
    newest = ours.where(Sale.id > last - max(_NEWEST_SALES, 2 * len(matches)))
    if not (unreferenced := [m.wording for m in pairing.left if not m.wording.reference]):
        pairing.load(newest.where(Sale.came_unreferenced).scalars())
        return
    keys = {key for wording in unreferenced for key in wording.keys_with_reference()}
    pairing.load(stored.under(project_id, keys, after=last - _SALES_OF_A_YEAR))
    pairing.load(newest.scalars())
    lists = {sale.listed_in for sale in _known(matches).values()} - {None}
    pairing.load(ours.where(Sale.came_unreferenced, Sale.listed_in.in_(list(lists))).scalars())


def pair(matches: Sequence[Match], pairing: Pairing) -> None:
    pairing.close_aliases()
    since = clock.now() - _A_SEASON
    lacks_references = any(not match.wording.reference for match in pairing.left)
    # With no address to tell them apart, an old restock would cast doubt on sales for good.
    free = [
        sale
        for sale in pairing.free()
        if lacks_references
        or any(not w.reference and (w.address or sale.created_at > since) for w in sale.known_as)
    ]
    pairing.by(likeness.SAME_BUT_A_COLUMN, free)
    _by_part_of_the_address(pairing, free)
    pairing.left = [match for match in pairing.left if not match.wording.reference]
    if not pairing.left:
        return
    free = [s for s in pairing.free() if s.listed_in and s.wordings and not s.wordings[0].reference]
    rows, known = [match.wording for match in matches], _known(matches)
    warehouses = _warehouses(rows, free)
    lists = {sale.listed_in for sale in known.values()}
    lists |= _edited_throughout([m.wording for m in pairing.left], len(rows), free, warehouses)
    missing = [sale for sale in free if sale.listed_in in lists]
    same_customer = Rule(lambda w: _edited_keys(w, warehouses), is_sure=False)
    pairing.by(same_customer, missing, sharing=True)
    # Finished rows leave the top of a list, and other customers join at its foot.
    ids = [sale.id for sale in known.values()]
    if ids and ids == sorted(ids):
        pairing.by(_SAME_BUT_THE_ADDRESS, [sale for sale in missing if sale.id > ids[0]])
        pairing.left = [match for match in pairing.left if match.row.number < max(known)]
    pairing.by(_SAME_BUT_THE_ADDRESS, missing)


def _known(matches: Sequence[Match]) -> dict[int, StoredSale]:
    """The sales of the rows that have no reference and are known, by row."""
    return {
        m.row.number: m.sale for m in matches if m.sale and m.is_sure and not m.wording.reference
    }


def _by_part_of_the_address(pairing: Pairing, free: Sequence[StoredSale]) -> None:
    """No key finds a sale whose list was read without its reference and some other column."""
    index = defaultdict(list)
    for sale in free:
        parts = sale.task.ship_to.split() if sale.living and sale.task else []
        if parts and sale.id not in pairing.taken and not sale.wish.reference:
            for name in _bare_names(*sale.known_as):
                index[name, max(parts, key=len)].append((sale, parts))
    for match in pairing.left if index else ():
        said = match.row.said
        keys = product(_bare_names(match.wording), said.ship_to.split())
        for sale, parts in islice(chain(*(index.get(key, ()) for key in keys)), _NEWEST_SALES):
            is_there = sale.id not in pairing.taken and all(part in said.ship_to for part in parts)
            if is_there and _had_fewer_columns(match, sale):
                pairing.take(match, sale, is_sure=False)
                break
    pairing.settle()


def _had_fewer_columns(match: Match, sale: StoredSale) -> bool:
    row, first = match.wording, sale.known_as[0]
    has_more = row.reference or all(each.address != row.address for each in sale.known_as)
    # A sold variant cannot be compared with the supplier's words.
    is_other_wording = match.row.said.sold_variant and not sale.wish.sold_variant
    variants_agree = is_other_wording or likeness.agree(row.rough_variant, first.rough_variant)
    return bool(has_more and variants_agree) and likeness.agree(row.quantity, first.quantity)


def _bare_names(*some: Wording) -> list[str]:
    """Whatever their kind: sales that were read as a purchase list have listings for goods."""
    return list(dict.fromkeys(name[1:] for wording in some for name in wording.names))


def _warehouses(rows: Sequence[Wording], earlier: Sequence[StoredSale]) -> set[str]:
    """Addresses that say nothing about whose order a row is."""
    here = Counter(row.address for row in rows)
    there = Counter(sale.wordings[0].address for sale in earlier)
    shared = {address for address, count in (here | there).items() if count >= _ROWS_TO_A_WAREHOUSE}
    return {"", *shared, *(here if len(here) == 1 < len(rows) else ())}


def _much_the_same(w: Wording) -> list[Hashable]:
    return [*named(w, w.address), (w.address, w.rough_variant, w.quantity)]


def _edited_keys(w: Wording, warehouses: set[str]) -> list[Hashable]:
    return _much_the_same(w) if w.address in warehouses else [w.address]


def _edited_throughout(
    unpaired: Sequence[Wording], rows: int, earlier: Sequence[StoredSale], warehouses: set[str]
) -> set[int | None]:
    """The lists that this file is an edited copy of.

    One customer may well order again. Two from the same list mean that this is that list.
    """
    lists_by_key = defaultdict(set)
    for sale in earlier:
        for key in _much_the_same(sale.wordings[0]):
            lists_by_key[key].add(sale.listed_in)
    alike: Counter[int | None] = Counter()
    for row in unpaired:
        if row.address not in warehouses:
            alike.update({each for key in _much_the_same(row) for each in lists_by_key[key]})
    return {each for each, count in alike.items() if count >= min(2, rows)}
