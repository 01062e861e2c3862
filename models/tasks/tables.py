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
    reference = TextField()
    line = TextField()
    sku = TextField()
    title = TextField()
    sold_variant = TextField()
    quantity = IntegerField(null=True)
    amount = BigIntegerField(null=True)  # This line's share of what the customer paid.
    canceled = BooleanField()
    variant = ForeignKeyField(Variant, null=True)
    variant_id: int | None
    wordings = TextField()  # JSON: each way in which a list has worded it.
    listed_in = BigIntegerField(null=True)  # The last import that had it.
    doubt = ForeignKeyField("self", null=True)  # The earlier sale that this one may be,
    doubt_id: int | None
    is_alias = BooleanField()  # or that an admin has said it is.


class SaleKey(Table):
    """Finds the few sales that a row has to be compared with."""

    project = ForeignKeyField(Project)
    key = BigIntegerField()
    sale = ForeignKeyField(Sale)

    class Meta:
        primary_key = CompositeKey("project", "key", "sale")


class CanceledLine(Table):
    """The key of a line that a list had as canceled before any had it as a sale."""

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
    held = BooleanField()
    twin_allowed = BooleanField()
    trouble = TextField()
    blocked = BooleanField()
    warnings = TextField()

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

    class Meta:
        primary_key = CompositeKey("project", "status")


class Remark(Table):
    """What a buyer typed with the report that gave a task this version."""

    task = ForeignKeyField(TaskRow, column_name="task_row")
    version = IntegerField()
    words = TextField()

    class Meta:
        table_name = "task_remark"
        primary_key = CompositeKey("task", "version")


class Trouble(Table):
    """Goods that a buyer found sold out, delisted or too dear, until a clerk says they are back."""

    project = ForeignKeyField(Project)
    marketplace = TextField()
    goods_id = TextField()
    kind = TextField()
    task = ForeignKeyField(TaskRow, column_name="task_row")  # The one that it was found on.
    task_row: int
    price_seen = BigIntegerField(null=True)
    at = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("project", "marketplace", "goods_id")


class _Figures(Table):
    """The columns of `earnings.Figures`, for a product, or with 0 for none."""

    project = ForeignKeyField(Project)
    product_id = BigIntegerField()
    sales = BigIntegerField()
    amount = BigIntegerField()
    paid = BigIntegerField()
    refunded = BigIntegerField()
    unpriced = BigIntegerField()
    unpriced_cost = BigIntegerField()
    unpaid = BigIntegerField()


class Earning(_Figures):
    """What one sale now adds to the totals."""

    sale = ForeignKeyField(Sale, primary_key=True)
    day = IntegerField()  # Since 1970, in the shop's time zone.


class EarningTotal(_Figures):
    """The sum for the whole shop on one day, or for a product on one day or a block of them."""

    by_product = BooleanField()
    days = IntegerField()
    first_day = IntegerField()

    class Meta:
        primary_key = CompositeKey("project", "by_product", "days", "first_day", "product_id")
