"""The tables around a task. Their constraints and indexes are in the migrations."""

from peewee import BigIntegerField, BooleanField, IntegerField, TextField

from models.database import Table


class Batch(Table):
    """One press of the button."""

    project_id = BigIntegerField()
    start_key = TextField()
    created_by = TextField()
    created_at = BigIntegerField()
    expires_at = BigIntegerField()
    task_count = IntegerField()
    total_price_cap = BigIntegerField()


class Authorization(Table):
    """Leave to buy one task once. The database refuses any change to what it locks."""

    project_id = BigIntegerField()
    batch_id = BigIntegerField()
    status = TextField()
    expires_at = BigIntegerField()
    task_row = BigIntegerField()
    task_id = TextField()
    task_version = IntegerField()
    goods_id = TextField()
    color = TextField()
    size = TextField()
    quantity = IntegerField()
    total_price_cap = BigIntegerField()

    class Meta:
        table_name = "task_authorization"


class Attempt(Table):
    """One buyer's turn at an authorization. It is open until it has an outcome."""

    attempt_id = TextField()
    project_id = BigIntegerField()
    authorization_id = BigIntegerField()
    task_row = BigIntegerField()
    buyer_key = TextField()
    buyer = TextField()
    created_at = BigIntegerField()
    deadline = BigIntegerField()  # The end of the lease, or once fenced, `submit_by`.
    fenced_at = BigIntegerField(null=True)
    checkout_total = BigIntegerField(null=True)
    outcome = TextField(null=True)


class Order(Table):
    project_id = BigIntegerField()
    task_row = BigIntegerField()
    status = TextField()
    version = IntegerField(default=1)
    order_number = TextField()
    total_price = BigIntegerField()
    total_price_cap = BigIntegerField()
    buyer = TextField()
    unexpected = BooleanField(default=False)
    created_at = BigIntegerField()
    pay_by = BigIntegerField(null=True)
    due_at = BigIntegerField()  # Sorts the list: `pay_by`, or when recorded if that is unknown.
    paid_at = BigIntegerField(null=True)

    class Meta:
        table_name = "purchase_order"
