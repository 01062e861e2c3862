"""The tables of the console. Their constraints and indexes are in the migrations."""

from peewee import BigIntegerField, BooleanField, ForeignKeyField, IntegerField, TextField

from models.access.tables import Project
from models.database import Numbered


class CommandTask(Numbered):
    """The head, which points to the current revision."""

    project = ForeignKeyField(Project)
    project_id: int
    task_id = TextField()
    revision = IntegerField()
    created_at = BigIntegerField()


class CommandRevision(Numbered):
    """The database refuses any change to one. `labels` and `args` are JSON."""

    task = ForeignKeyField(CommandTask, column_name="task_row")
    task_row: int
    revision = IntegerField()
    name = TextField()
    description = TextField()
    labels = TextField()
    enabled = BooleanField()
    file = TextField()
    args = TextField()
    timeout_seconds = IntegerField()
    mutation_id = TextField()
    occurred_at = BigIntegerField()
    created_by = TextField()
    created_at = BigIntegerField()


class Run(Numbered):
    run_id = TextField()  # Random, since it names a log and a restore hands out row ids again.
    project = ForeignKeyField(Project)
    project_id: int
    task_id = TextField()
    task = ForeignKeyField(CommandTask, column_name="task_row")
    task_row: int
    revision = IntegerField()
    status = TextField()
    cancel_requested = BooleanField(default=False)
    started_by = TextField()
    started_at = BigIntegerField()
    ended_at = BigIntegerField(null=True)
    exit_code = IntegerField(null=True)
    exit_signal = IntegerField(null=True)

    class Meta:
        table_name = "command_run"


class RunEvent(Numbered):
    run = ForeignKeyField(Run, column_name="run_row")
    run_row: int
    at = BigIntegerField()
    kind = TextField()
    detail = TextField(default="")

    class Meta:
        table_name = "command_run_event"
