"""The tables of imports. Their constraints and indexes are in the migrations."""

import json

from peewee import (
    BigIntegerField,
    BlobField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from models.access.tables import Project, User
from models.database import Numbered, Table


class Import(Numbered):
    project = ForeignKeyField(Project)
    project_id: int
    created_by = TextField()
    created_at = BigIntegerField()
    name = TextField()
    kind = TextField()
    created = IntegerField(default=0)  # Drafts.
    total_price_cap = BigIntegerField(default=0)
    skipped = IntegerField(default=0)  # Rows that made no draft, apart from those left out.
    left_out = IntegerField(default=0)
    counts = TextField(default="{}")  # JSON: an effect → how many rows had it.
    effects = TextField(default="[]")  # JSON: each row's, for as long as the import is listed.

    class Meta:
        table_name = "task_import"

    @property
    def by_effect(self) -> dict[str, int]:
        return dict(json.loads(self.counts))


class ImportLayout(Table):
    """What the user has said about files with these headings."""

    project = ForeignKeyField(Project)
    headings = TextField()
    kind = TextField()
    meanings = TextField()

    class Meta:
        primary_key = CompositeKey("project", "headings")


class ImportStatus(Table):
    project = ForeignKeyField(Project)
    status = TextField()
    action = TextField()

    class Meta:
        primary_key = CompositeKey("project", "status")


class ImportUpload(Numbered):
    project = ForeignKeyField(Project)
    user = ForeignKeyField(User)
    token = TextField()
    expires_at = BigIntegerField()
    name = TextField()
    choices = TextField()
    content = BlobField()
