"""The tables of orders. Their constraints and indexes are in the migrations."""

from enum import StrEnum

from peewee import (
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from models.access.tables import Project
from models.database import Numbered, Table
from models.money import Fen
from models.statements import Record
from models.tasks.tables import Sale, TaskRow


class OrderStatus(StrEnum):
    """Whether an order was paid. One that was refunded stays PAID."""

    UNPAID = "UNPAID"
    PAID = "PAID"
    LAPSED = "LAPSED"


class Shipping(StrEnum):
    AWAITED = "AWAITED"
    UNTRACKED = "UNTRACKED"  # The marketplace says that it was sent, but not under what number.
    TRACKED = "TRACKED"
    NOT_NEEDED = "NOT_NEEDED"


class Order(Numbered):
    """The supplier's order. None is ever deleted, and its id never changes."""

    project_id: int
    project = ForeignKeyField(Project)
    task_row: int
    task = ForeignKeyField(TaskRow, column_name="task_row")
    status = TextField()
    version = IntegerField(default=1)
    order_number = TextField()
    total_price = BigIntegerField()
    total_price_cap = BigIntegerField()
    buyer = TextField()
    marketplace = TextField()
    store = IntegerField()
    unexpected = BooleanField(default=False)
    created_at = BigIntegerField()
    pay_by = BigIntegerField(null=True)
    due_at = BigIntegerField()  # Sorts the list: `pay_by`, or when recorded if that is unknown.
    paid_at = BigIntegerField(null=True)
    # Set on a second record of an order, which is then lapsed and counts nowhere.
    merged_into_id: int | None
    merged_into = ForeignKeyField("self", null=True)
    statement = TextField(default="{}")  # What the marketplace's list last said of it.
    shipping = TextField(default=Shipping.AWAITED)
    to_ship = BooleanField(default=False)  # It is paid, stands, and still lacks a parcel.
    refund_asked = BigIntegerField(default=0)
    refunded = BigIntegerField(default=0)

    class Meta:
        table_name = "purchase_order"

    @property
    def record(self) -> Record:
        return Record.load(self.statement)

    @property
    def stands(self) -> bool:
        """It has neither lapsed nor been refunded in whole, so its goods will come."""
        return self.status != OrderStatus.LAPSED and self.refunded < self.total_price

    @property
    def owed(self) -> Fen:
        return max(self.refund_asked - self.refunded, 0)


# The conditions that queries of orders share.
NOT_MERGED = Order.merged_into.is_null()
STANDS = (Order.status != OrderStatus.LAPSED) & (Order.refunded < Order.total_price)


class OrderTotal(Table):
    """The counts of one buyer's account, kept in step so that no page has to count orders."""

    project_id: int
    project = ForeignKeyField(Project)
    buyer = TextField()
    marketplace = TextField()
    orders = BigIntegerField()
    unpaid = BigIntegerField()
    unpaid_price = BigIntegerField()
    to_ship = BigIntegerField()
    store = IntegerField()

    class Meta:
        primary_key = CompositeKey("project", "buyer", "marketplace", "store")


class ShipmentsFile(Numbered):
    """A file of tracking numbers that was made for the sales platform."""

    project = ForeignKeyField(Project)
    created_by = TextField()
    created_at = BigIntegerField()
    parcels = IntegerField()
    store = IntegerField()


class Parcel(Numbered):
    project_id: int
    project = ForeignKeyField(Project)
    order_id: int
    order = ForeignKeyField(Order, null=True)
    sale = ForeignKeyField(Sale, null=True)  # In its place, for one from the shop's own stock.
    store = IntegerField()
    carrier = TextField()
    tracking_number = TextField()
    created_at = BigIntegerField()
    to_file = BooleanField()  # It belongs in the next shipments file.
    file_id: int | None
    file = ForeignKeyField(ShipmentsFile, null=True)


class ShipmentsTemplate(Table):
    """How a store's platform wants its shipments file."""

    project = ForeignKeyField(Project)
    store = IntegerField()
    version = IntegerField()
    name = TextField()
    layout = TextField()

    class Meta:
        primary_key = CompositeKey("project", "store")


class UnknownState(StrEnum):
    OPEN = "OPEN"
    DISMISSED = "DISMISSED"
    ASSIGNED = "ASSIGNED"


class UnknownOrder(Numbered):
    """An order in the marketplace's list that no task has, with what the list said of it."""

    project_id: int
    project = ForeignKeyField(Project)
    order_number = TextField()
    state = TextField(default=UnknownState.OPEN)
    version = IntegerField(default=1)
    created_at = BigIntegerField()
    progress = TextField()
    total_price = BigIntegerField(null=True)
    refunded = BigIntegerField(null=True)
    parcels = TextField()  # As JSON: the carrier of each tracking number.
