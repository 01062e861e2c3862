"""Recognizing a list with no references that a shop keeps editing, and imports again."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from models.imports import likeness
from models.tasks.sales import Known
from models.tasks.wordings import Wording

_ROWS_TO_A_WAREHOUSE = 3


def warehouses_of(rows: Sequence[Wording], earlier: Sequence[Known]) -> set[str]:
    """Addresses that say nothing about whose order a row is."""
    here = Counter(row.address for row in rows)
    there = Counter(sale.wordings[0].address for sale in earlier)
    shared = {address for address, count in (here | there).items() if count >= _ROWS_TO_A_WAREHOUSE}
    return {"", *shared, *(here if len(here) == 1 < len(rows) else ())}


def edited_throughout(
    unpaired: Sequence[Wording], rows_in_file: int, earlier: Sequence[Known], warehouses: set[str]
) -> set[int]:
    """The imports that this file is an edited copy of.

    One customer may well order again. Two from the same list mean that this is that list.
    """
    lists_by_key = defaultdict(set)
    for sale in earlier:
        for key in likeness.customer_keys(sale.wordings[0], warehouses):
            lists_by_key[key].add(sale.listed_in or 0)
    alike: Counter[int] = Counter()
    for row in unpaired:
        keys = likeness.customer_keys(row, warehouses)
        alike.update({each for key in keys for each in lists_by_key.get(key, ())})
    return {each for each, count in alike.items() if count >= min(2, rows_in_file)}
