"""The files that tell a store's platform of parcels. Each parcel is in one file, for good."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from models import clock, database, installation, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.errors import Conflict, NotFound
from models.orders import template, waiting
from models.orders.tables import Parcel, ShipmentsFile
from models.orders.template import Shipment, Template
from models.paging import Page

PAGE_SIZE = 20

_PARCELS = """SELECT p.id, p.file_id, sale.id, coalesce(sale.quantity, task.quantity, 1),
        p.created_at, coalesce(task.reference, sale.reference), sale.line, p.carrier,
        p.tracking_number
    FROM parcel p LEFT JOIN purchase_order o ON o.id = p.order_id
    LEFT JOIN task ON task.id = o.task_row
    JOIN sale ON sale.id = coalesce(task.sale_id, p.sale_id) WHERE {} IN ({{}})"""


class _Parcel(NamedTuple):
    id: int
    file_id: int | None
    sale_id: int
    quantity: int
    created_at: clock.Instant
    shipment: Shipment


def make(actor: Actor, key: str, store: int) -> ShipmentsFile | None:
    """Put a store's parcels that no earlier file had into a new one.

    None if each of them would only repeat a row of an earlier file, which they then join.
    """

    def change(tx: Write) -> int | None:
        (layout := template.of(tx.project_id, store)).require_usable()
        ids = waiting.to_file(tx.project_id, store).select(Parcel.id).scalars()
        if not (parcels := _having("p.id", list(ids))):
            raise Conflict("no_new_parcels")
        earlier = _earlier_files(tx.project_id, store, layout, parcels)
        made = None
        if count := len({layout.identity(p.shipment) for p in parcels if p.id not in earlier}):
            made = ShipmentsFile.create(
                project=tx.project_id,
                store=store,
                created_by=actor.name,
                created_at=tx.now,
                parcels=count,
            ).id
        database.execute_many(
            "UPDATE parcel SET file_id = ?, to_file = FALSE WHERE id = ?",
            [(earlier.get(parcel.id, made), parcel.id) for parcel in parcels],
        )
        tx.audit("shipments.made", file=made or max(earlier.values()), parcels=count)
        return made

    done = write_once(actor, Role.CLERK, Replay("shipments", key, store), change)
    return get(actor.project_id, done.result) if done.result else None


def get(project_id: int, file_id: int) -> ShipmentsFile:
    if found := ShipmentsFile.get_or_none(project=project_id, id=file_id):
        return found
    raise NotFound("not_found")


def page(project_id: int, store: int, before: int | None) -> Page[ShipmentsFile]:
    """Newest first."""
    ours = (ShipmentsFile.project == project_id) & (ShipmentsFile.store == store)
    return paging.newest_page(ShipmentsFile.select().where(ours), PAGE_SIZE, before)


def unnamed_carriers(project_id: int, file: ShipmentsFile) -> list[str]:
    """The first few in a file that the platform may not know by our name for them."""
    used = Parcel.select(Parcel.carrier).where(Parcel.file == file).distinct()
    layout = template.of(project_id, file.store)
    return sorted(filter(layout.lacks, {each.carrier for each in used} - {""}))[:5]


def rows(file: ShipmentsFile, layout: Template) -> Iterator[Shipment]:
    """One for each that the template can tell apart.

    A parcel that was taken back since is left out, so that a wrong number is not sent twice.
    """
    zone, alike = installation.current().settings.timezone, defaultdict(list)
    for parcel in _having("p.file_id", [file.id]):
        alike[layout.identity(parcel.shipment)].append(parcel)
    for some in alike.values():
        first = next((each for each in some if each.shipment.carrier), some[0])
        sold = {each.sale_id: each.quantity for each in some}  # A set's parts count once.
        day = clock.day_of(first.created_at, zone)
        yield first.shipment._replace(quantity=str(sum(sold.values())), shipped_on=day.isoformat())


def _earlier_files(
    project_id: int, store: int, layout: Template, new: list[_Parcel]
) -> dict[int, int]:
    """By parcel, for those whose row a file has had."""
    numbers = {parcel.shipment.tracking_number for parcel in new}
    filed = "p.project_id = ? AND p.store = ? AND p.tracking_number"
    files = {
        (layout.identity(each.shipment), has_carrier): each.file_id
        for each in _having(filed, numbers, project_id, store)
        # A row with no carrier does not stand for one that has it.
        for has_carrier in {False, bool(each.shipment.carrier)}
        if each.file_id
    }
    keys = {p.id: (layout.identity(p.shipment), bool(p.shipment.carrier)) for p in new}
    return {id_: files[its] for id_, its in keys.items() if its in files}


def _having(column: str, values: Iterable[Any], *params: Any) -> list[_Parcel]:
    found = database.rows_among(_PARCELS.format(column), values, *params)
    return sorted(_Parcel._make((*row[:5], Shipment(*row[5:]))) for row in found)
