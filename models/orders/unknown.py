"""Orders in the marketplace's list that nobody authorized. Each waits for an admin's word."""

import json
from collections.abc import Collection, Mapping, Sequence

from models import paging
from models.access.actors import Actor, Role
from models.access.writing import NAMED_IN_AUDIT, Replay, Write, write_once
from models.chunks import chunked
from models.errors import Conflict, NotFound
from models.orders import listed, waiting
from models.orders.listed import Listed
from models.orders.tables import UnknownOrder, UnknownState
from models.orders.tracking import Tracking
from models.paging import Page
from models.text import to_json

PAGE_SIZE = 50


def get(project_id: int, unknown_id: int) -> UnknownOrder:
    if found := UnknownOrder.get_or_none(project=project_id, id=unknown_id):
        return found
    raise NotFound("not_found")


def numbered(project_id: int, order_numbers: Collection[str]) -> dict[str, UnknownOrder]:
    of_project = UnknownOrder.select().where(UnknownOrder.project == project_id)
    return {
        each.order_number: each
        for some in chunked(order_numbers, 1000)
        for each in of_project.where(UnknownOrder.order_number.in_(some))
    }


def page(project_id: int, after: int | None, size: int = PAGE_SIZE) -> Page[UnknownOrder]:
    """The open ones, newest first."""
    return paging.newest_page(waiting.unknown(project_id), size, after)


def as_listed(stored: UnknownOrder) -> Listed:
    parcels = [Tracking(*each) for each in json.loads(stored.parcels)]
    return Listed(
        stored.order_number, stored.progress, stored.total_price, stored.refunded, parcels
    )


def is_news(entry: Listed, stored: UnknownOrder | None) -> bool:
    if stored is None or stored.state == UnknownState.ASSIGNED:
        return True
    return _later(as_listed(stored), entry) != as_listed(stored)


def note(tx: Write, found: Sequence[tuple[Listed, UnknownOrder | None]]) -> None:
    """Keep what a list says of each. One that was dismissed stays so."""
    named, new = [], []
    for entry, stored in found:
        if stored is None:
            new.append({"project": tx.project_id, "created_at": tx.now, **_columns(entry)})
            named.append(entry.order_number)
        elif stored.state == UnknownState.ASSIGNED:  # Its order has since got another number.
            _revise([stored], state=UnknownState.OPEN, **_columns(entry))
            named.append(entry.order_number)
        elif is_news(entry, stored):
            _revise([stored], **_columns(_later(as_listed(stored), entry)))
    for some in chunked(new, 500):
        UnknownOrder.insert_many(some).execute()
    if named:
        _audit(tx, "order.unknown", named)


def set_state(
    actor: Actor, key: str, selected: Mapping[str, int], state: UnknownState
) -> dict[str, int]:
    """Dismiss orders as none of the shop's, or undo that. Returns their new versions."""

    def change(tx: Write) -> dict[str, int]:
        some = [get(tx.project_id, paging.row_id(id_)) for id_ in selected]
        done = (state, UnknownState.ASSIGNED)
        if any(each.version != selected[str(each.id)] or each.state in done for each in some):
            raise Conflict("changed_meanwhile")
        _revise(some, state=state)
        action = "order.dismissed" if state == UnknownState.DISMISSED else "order.undismissed"
        _audit(tx, action, [each.order_number for each in some])
        return {str(each.id): each.version + 1 for each in some}

    replay = Replay("unknown_orders", key, (selected, state))
    return dict(write_once(actor, Role.ADMIN, replay, change).result)


def _later(known: Listed, entry: Listed) -> Listed:
    progress = listed.furthest(known.progress, entry.progress)
    newer, older = (entry, known) if progress == entry.progress else (known, entry)
    return Listed(
        known.order_number,
        progress,
        newer.total_price or older.total_price,
        max(known.refunded or 0, entry.refunded or 0) or None,
        list(dict.fromkeys([*known.parcels, *entry.parcels])),
    )


def _columns(entry: Listed) -> dict[str, object]:
    kept = ("order_number", "progress", "total_price", "refunded")
    parcels = to_json(list(dict.fromkeys(entry.parcels)))
    return {name: getattr(entry, name) for name in kept} | {"parcels": parcels}


def _revise(some: Sequence[UnknownOrder], **values: object) -> None:
    these = UnknownOrder.id.in_([each.id for each in some])
    UnknownOrder.update(version=UnknownOrder.version + 1, **values).where(these).execute()


def _audit(tx: Write, action: str, numbers: Sequence[str]) -> None:
    tx.audit(action, order_number=" ".join(numbers[:NAMED_IN_AUDIT]), orders=len(numbers))
