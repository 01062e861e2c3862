"""The tables of buying. Their constraints and indexes are in the migrations."""

from enum import StrEnum

from peewee import BigIntegerField, CompositeKey, ForeignKeyField, IntegerField, TextField

from models.access.tables import Project
from models.clock import NEVER
from models.database import Numbered, Table
from models.tasks.tables import TaskRow


class AuthorizationStatus(StrEnum):
    """The states of an authorization."""

    ACTIVE = "ACTIVE"
    FENCED = "FENCED"
    CONSUMED = "CONSUMED"
    EXPIRED = "EXPIRED"
    REVOKED = "REVOKED"
    RELEASED = "RELEASED"


OPEN = (AuthorizationStatus.ACTIVE, AuthorizationStatus.FENCED)


# The one state from which each is reached.
REACHED_FROM = {
    AuthorizationStatus.FENCED: AuthorizationStatus.ACTIVE,
    AuthorizationStatus.CONSUMED: AuthorizationStatus.FENCED,
    AuthorizationStatus.EXPIRED: AuthorizationStatus.ACTIVE,
    AuthorizationStatus.REVOKED: AuthorizationStatus.ACTIVE,
    AuthorizationStatus.RELEASED: AuthorizationStatus.ACTIVE,
}


class Batch(Numbered):
    """One press of the button."""

    project = ForeignKeyField(Project)
    project_id: int
    start_key = TextField()
    created_by = TextField()
    created_at = BigIntegerField()
    expires_at = BigIntegerField()
    task_count = IntegerField()
    total_price_cap = BigIntegerField()


class Authorization(Numbered):
    """What may be bought for one task, once. The database refuses any change to what it locks."""

    project = ForeignKeyField(Project)
    project_id: int
    batch = ForeignKeyField(Batch)
    batch_id: int
    status = TextField()
    expires_at = BigIntegerField()
    task = ForeignKeyField(TaskRow, column_name="task_row")
    task_row: int
    task_id = TextField()
    task_version = IntegerField()
    marketplace = TextField()
    goods_id = TextField()
    color = TextField()
    size = TextField()
    quantity = IntegerField()
    total_price_cap = BigIntegerField()
    # These two lock nothing. They are here so that the queue can be indexed.
    due_at = BigIntegerField(default=NEVER)  # Follows its task's `ship_by`.
    cart = TextField(null=True)

    class Meta:
        table_name = "task_authorization"


class Attempt(Numbered):
    """One buyer's turn at an authorization. It is open until it has an outcome."""

    attempt_id = TextField()
    project = ForeignKeyField(Project)
    project_id: int
    authorization = ForeignKeyField(Authorization)
    authorization_id: int
    task = ForeignKeyField(TaskRow, column_name="task_row")
    task_row: int
    buyer_key = TextField()
    buyer = TextField()
    created_at = BigIntegerField()
    deadline = BigIntegerField()  # The end of the lease, or once fenced, `submit_by`.
    fenced_at = BigIntegerField(null=True)
    checkout_total = BigIntegerField(null=True)
    outcome = TextField(null=True)
    taken_with = TextField(null=True)  # The `attempt_id` of the first of its cart, if another.

    @property
    def cart(self) -> str:
        return self.taken_with or self.attempt_id

    @property
    def step(self) -> tuple[str, int | None, str | None]:
        """Equal for the attempts of a cart that have gone the same way so far."""
        return self.cart, self.fenced_at, self.outcome


class TimeToPay(Table):
    """From an order to its usual deadline."""

    project = ForeignKeyField(Project)
    marketplace = TextField()
    minutes = IntegerField()

    class Meta:
        table_name = "time_to_pay"
        primary_key = CompositeKey("project", "marketplace")
