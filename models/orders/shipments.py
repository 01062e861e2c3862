"""The files that tell the sales platform of parcels. Each parcel is in one file, for good."""

from collections.abc import Iterator

from models import clock, installation, paging
from models.access.actors import Actor, Role
from models.access.writing import Replay, Write, write_once
from models.chunks import chunked
from models.errors import Conflict, NotFound
from models.orders import template, waiting
from models.orders.tables import Order, Parcel, ShipmentsFile
from models.orders.template import Shipment
from models.paging import Page
from models.tasks import tasks
from models.tasks.tables import Sale

PAGE_SIZE = 20


def make(actor: Actor, key: str) -> ShipmentsFile:
    """Put the parcels that no earlier file had into a new one."""

    def change(tx: Write) -> int:
        template.of(tx.project_id).require_usable()
        new = waiting.to_file(tx.project_id).select(Parcel.id)
        if not (count := new.count()):
            raise Conflict("no_new_parcels")
        made = ShipmentsFile.create(
            project=tx.project_id, created_by=actor.name, created_at=tx.now, parcels=count
        )
        for some in chunked(list(new.scalars()), 1000):
            Parcel.update(file=made, to_file=False).where(Parcel.id.in_(some)).execute()
        tx.audit("shipments.made", file=made.id, parcels=count)
        return made.id

    done = write_once(actor, Role.CLERK, Replay("shipments", key, None), change)
    return get(actor.project_id, done.result)


def get(project_id: int, file_id: int) -> ShipmentsFile:
    if found := ShipmentsFile.get_or_none(project=project_id, id=file_id):
        return found
    raise NotFound("not_found")


def page(project_id: int, before: int | None) -> Page[ShipmentsFile]:
    """Newest first."""
    ours = ShipmentsFile.select().where(ShipmentsFile.project == project_id)
    return paging.newest_page(ours, PAGE_SIZE, before)


def unnamed_carriers(project_id: int, file: ShipmentsFile) -> list[str]:
    """The first few in a file that the platform may not know by our name for them."""
    used = Parcel.select(Parcel.carrier).where(Parcel.file == file).distinct()
    return sorted(filter(template.of(project_id).lacks, {each.carrier for each in used} - {""}))[:5]


def rows(file: ShipmentsFile) -> Iterator[Shipment]:
    """A parcel that was taken back since is left out, so that a wrong number is not sent twice."""
    zone = installation.current().settings.timezone
    parcels = Parcel.select(Parcel, Order).join(Order).where(Parcel.file == file)
    for some in chunked(sorted(parcels, key=Parcel.get_id), 1000):
        its_tasks = tasks.keyed([parcel.order.task_row for parcel in some])
        its_sales = Sale.id.in_([task.sale_id for task in its_tasks.values()])
        sold = {
            sale.id: sale.quantity for sale in Sale.select(Sale.id, Sale.quantity).where(its_sales)
        }
        for parcel in some:
            task = its_tasks[parcel.order.task_row]
            named = (task.reference, task.line, parcel.carrier, parcel.tracking_number)
            day = clock.day_of(parcel.created_at, zone)
            yield Shipment(*named, str(sold[task.sale_id] or task.quantity), day.isoformat())
