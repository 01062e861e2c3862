"""Erasing reaches a sale's statement too. A digest stays, so that its row is still known."""

from collections.abc import Sequence

from models import addresses
from models.access.writing import Write
from models.sales import following, stored
from models.sales.stored import ERASED, StoredSale
from models.tasks import wordings
from models.tasks.tasks import Task


def forget(tx: Write, erased: Sequence[Task]) -> None:
    """For tasks that have just been erased, as they were before."""
    loaded = stored.load({task.sale_id for task in erased})
    for task in erased:
        sale, typed = loaded[task.sale_id], stored.wording_of(task)
        if sale.wish.sold_variant and sale.wordings:
            typed = sale.wordings[-1]._replace(address=typed.address)
        if typed.address and typed not in sale.wordings:
            sale.wordings.insert(0, typed)
        if all(each.is_erased for each in sale.tasks):  # Or else it is still being bought.
            _erase(sale)
    following.follow(tx, loaded.values())


def _erase(sale: StoredSale) -> None:
    said, corrected = sale.record.said, sale.corrected
    listed, typed = said.get("ship_to", ""), corrected.pop("ship_to", "")
    if (listed or typed) and not listed.startswith(ERASED):
        known = listed if addresses.is_whole(listed) or not typed else typed
        said["ship_to"] = ERASED + wordings.address_digest(known)
    said["note"] = ERASED
    corrected.pop("note", None)
    for name in ("ship_to", "note"):
        sale.record.disputed.pop(name, None)
