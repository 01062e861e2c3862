"""The tables of orders. Their constraints and indexes are in the migrations."""

from enum import StrEnum

from peewee import BigIntegerField, BooleanField, IntegerField, TextField

from models.database import Numbered


class OrderStatus(StrEnum):
    """The states of an order."""

    UNPAID = "UNPAID"
    PAID = "PAID"
    LAPSED = "LAPSED"


class Order(Numbered):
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
