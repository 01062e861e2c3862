"""The tables of access. Their constraints and indexes are in the migrations."""

from peewee import (
    BigIntegerField,
    BooleanField,
    CompositeKey,
    ForeignKeyField,
    IntegerField,
    TextField,
)

from models.database import Numbered, Table

DEFAULT_PROJECT = "default"


class Project(Numbered):
    slug = TextField()
    version = IntegerField(default=1)  # Part of every actor: raising it refuses writes under way.
    paused = BooleanField(default=False)
    daily_budget = BigIntegerField(null=True)
    imports_held = BooleanField(default=False)  # From a restore until an admin says otherwise.
    last_task_number = BigIntegerField(default=0)


class User(Numbered):
    name = TextField()
    password_hash = TextField()
    disabled = BooleanField(default=False)
    version = IntegerField(default=1)
    created_at = BigIntegerField()

    class Meta:
        table_name = "account"


class RoleBinding(Numbered):
    """Never deleted, so that its version outlives a removal. No role means no access."""

    user = ForeignKeyField(User)
    user_id: int
    project = ForeignKeyField(Project)
    project_id: int
    role = TextField(null=True)
    version = IntegerField(default=1)


class Credential(Numbered):
    """A browser session or API token of a user, or a device of a project."""

    kind = TextField()
    secret_hash = TextField()
    name = TextField()
    user = ForeignKeyField(User, null=True)
    user_id: int | None
    project = ForeignKeyField(Project, null=True)
    project_id: int | None
    version = IntegerField(default=1)
    created_at = BigIntegerField()
    expires_at = BigIntegerField(null=True)
    last_used_at = BigIntegerField(null=True)
    revoked_at = BigIntegerField(null=True)
    # Only for the session of a phone: where it may buy, and the address that its cookie is for.
    phone_project = ForeignKeyField(Project, null=True, backref="+")
    phone_project_id: int | None
    phone_url = TextField(null=True)


class SignInAttempt(Numbered):
    """A recent try that has not proved right. Both names are keyed hashes."""

    source = TextField()
    username = TextField()
    at = BigIntegerField()


class AuditEvent(Numbered):
    """The database refuses any change to one. `details` is JSON."""

    project = ForeignKeyField(Project)
    at = BigIntegerField()
    actor = TextField()
    via = TextField()
    action = TextField()
    outcome = TextField()
    details = TextField()


class StoredReplay(Table):
    """What the request with a key was, as a digest, and its result, as JSON."""

    project = ForeignKeyField(Project)
    operation = TextField()
    key = TextField()
    digest = TextField()
    result = TextField()
    expires_at = BigIntegerField(null=True)

    class Meta:
        table_name = "replay"
        primary_key = CompositeKey("project", "operation", "key")


class ReservedTaskId(Table):
    """Keeps a purchase and a command from sharing an id."""

    project = ForeignKeyField(Project)
    task_id = TextField()
    kind = TextField()

    class Meta:
        primary_key = CompositeKey("project", "task_id")
