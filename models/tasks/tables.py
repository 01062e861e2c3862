"""The tables of sales and tasks. Their constraints and indexes are in the migrations."""

from peewee import (
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from models.access.tables import AuditEvent, Project
from models.database import Numbered, Table
from models.products.tables import Product, Variant


class Sale(Numbered):
    """One line of a customer's order as it was sold, or one row of a purchase list."""

    project = ForeignKeyField(Project)
    project_id: int
    created_at = BigIntegerField()
    store = IntegerField()
    variant = ForeignKeyField(Variant, null=True)
    variant_id: int | None
    same_as = ForeignKeyField("self", null=True)
    listed_in = BigIntegerField(null=True)
    is_whole_order = BooleanField()
    came_unreferenced = BooleanField()
    # JSON, which `sales.stored` reads.
    statement = TextField()
    corrected = TextField()
    typed = TextField()
    again = TextField()
    wordings = TextField()
    # Worked out from those.
    reference = TextField()
    line = TextField()
    sku = TextField()
    title = TextField()
    sold_variant = TextField()
    quantity = IntegerField(null=True)
    ship_to = TextField(null=True)  # None if it needs no address.
    wish = TextField()  # Blank if it is not wanted.
    canceled = BooleanField()
    counts = BooleanField()  # As a sale, in the margin.
    amount = BigIntegerField(null=True)  # This line's share of what the customer paid, in yuan.
    customer_refunded = BigIntegerField()
    fee = BigIntegerField()
    sold_at = BigIntegerField(null=True)
    ship_by = BigIntegerField(null=True)  # None once its platform no longer waits for a parcel.
    # What those amounts were figured with. The sale keeps these when its store's change.
    currency = TextField()  # Blank for yuan.
    rate = TextField()
    fee_percent = TextField()


class StoreRow(Table):
    project = ForeignKeyField(Project)
    number = IntegerField()
    name = TextField()
    version = IntegerField()
    hours_to_ship = IntegerField()
    fee = TextField()
    currency = TextField()
    rate = TextField()
    refigure_below = BigIntegerField()
    refigure_since = BigIntegerField(null=True)

    class Meta:
        table_name = "store"
        primary_key = CompositeKey("project", "number")


class SaleKey(Table):
    """Finds the few sales that a row has to be compared with."""

    project = ForeignKeyField(Project)
    key = BigIntegerField()
    sale = ForeignKeyField(Sale)

    class Meta:
        primary_key = CompositeKey("project", "key", "sale")


class CanceledLine(Table):
    """The key of a line that a list had as canceled, from before such a line became a sale."""

    project = ForeignKeyField(Project)
    key = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("project", "key")


class TaskRow(Numbered):
    """For queries. Code that handles a task has a `Task`, and writes through `store`."""

    project = ForeignKeyField(Project)
    project_id: int
    task_id = TextField()
    status = TextField()
    version = IntegerField()
    created_at = BigIntegerField()
    search_text = TextField()
    title = TextField()
    goods_id = TextField()
    goods_url = TextField()
    color = TextField()
    size = TextField()
    quantity = IntegerField(null=True)
    total_price_cap = BigIntegerField(null=True)
    reference = TextField()
    ship_to = TextField()
    note = TextField()
    marketplace = TextField()
    sale = ForeignKeyField(Sale)
    sale_id: int
    product = ForeignKeyField(Product, null=True)
    product_id: int | None
    import_id = BigIntegerField(null=True)
    order_numbers = TextField()
    reason = TextField()
    reason_text = TextField()
    price_seen = BigIntegerField(null=True)
    twin_allowed = BooleanField()
    trouble = TextField()
    blocked = BooleanField()
    round = IntegerField()
    part = TextField()
    wish = TextField()
    sku = TextField()
    store = IntegerField()
    ship_by = BigIntegerField(null=True)

    class Meta:
        table_name = "task"


class TaskChange(Numbered):
    """One version of a task. `changes` is JSON."""

    task = ForeignKeyField(TaskRow, column_name="task_row")
    task_row: int
    version = IntegerField()
    event = ForeignKeyField(AuditEvent)
    event_id: int
    changes = TextField()


class AlertRow(Numbered):
    """For queries. Code that handles an alert has an `alerts.Alert`."""

    project = ForeignKeyField(Project)
    code = TextField()
    sale = ForeignKeyField(Sale)
    facts = TextField()
    task = ForeignKeyField(TaskRow, column_name="task_row", null=True)
    order_id = BigIntegerField(null=True)
    other = ForeignKeyField(Sale, null=True)
    state = TextField()
    answer = TextField()
    answered_by = TextField()
    answered_at = BigIntegerField(null=True)
    created_at = BigIntegerField()

    class Meta:
        table_name = "alert"


class TaskContact(Table):
    """A phone number or recipient in a task's address."""

    project = ForeignKeyField(Project)
    contact = TextField()
    task = ForeignKeyField(TaskRow, column_name="task_row")

    class Meta:
        primary_key = CompositeKey("project", "contact", "task")


class StatusCount(Table):
    project = ForeignKeyField(Project)
    status = TextField()
    tasks = BigIntegerField()
    store = IntegerField()

    class Meta:
        primary_key = CompositeKey("project", "status", "store")


class Remark(Table):
    """What a buyer typed with the report that gave a task this version."""

    task = ForeignKeyField(TaskRow, column_name="task_row")
    version = IntegerField()
    words = TextField()

    class Meta:
        table_name = "task_remark"
        primary_key = CompositeKey("task", "version")


class TroubleRow(Numbered):
    """For writes. Code that handles one has a `troubles.Trouble`."""

    project = ForeignKeyField(Project)
    marketplace = TextField()
    goods_id = TextField()
    kind = TextField()
    color = TextField()
    size = TextField()
    province = TextField()
    quantity = IntegerField()
    total_price_cap = BigIntegerField()
    price_seen = BigIntegerField(null=True)
    task = ForeignKeyField(TaskRow, column_name="task_row")  # The one that it was found on.
    at = BigIntegerField()

    class Meta:
        table_name = "trouble"


class _Figures(Table):
    """The columns of `earnings.Figures`, for a product, or with 0 for none."""

    project = ForeignKeyField(Project)
    product_id = BigIntegerField()
    sales = BigIntegerField()
    amount = BigIntegerField()
    customer_refunded = BigIntegerField()
    fee = BigIntegerField()
    cost = BigIntegerField()
    refunded = BigIntegerField()
    unpriced = BigIntegerField()
    unpriced_cost = BigIntegerField()
    unordered = BigIntegerField()
    expected = BigIntegerField()
    unpaid = BigIntegerField()
    store = IntegerField()


class Earning(_Figures):
    """What one sale now adds to the totals."""

    sale = ForeignKeyField(Sale, primary_key=True)
    day = IntegerField()  # Since 1970, in the shop's time zone.


class EarningTotal(_Figures):
    """The sum for a whole store on one day, or for a product on one day or a block of them."""

    by_product = BooleanField()
    days = IntegerField()
    first_day = IntegerField()

    class Meta:
        primary_key = CompositeKey(
            "project", "by_product", "days", "first_day", "product_id", "store"
        )
