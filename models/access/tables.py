"""The tables of access. Their constraints and indexes are in the migrations."""

from peewee import BigIntegerField, BooleanField, IntegerField, TextField

from models.database import Numbered

DEFAULT_PROJECT = "default"


class Project(Numbered):
    slug = TextField()
    version = IntegerField(default=1)  # Part of every actor: raising it refuses writes under way.
    paused = BooleanField(default=False)
    daily_budget = BigIntegerField(null=True)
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

    user_id = BigIntegerField()
    project_id = BigIntegerField()
    role = TextField(null=True)
    version = IntegerField(default=1)


class Credential(Numbered):
    """A browser session or API token of a user, or a device of a project."""

    kind = TextField()
    secret_hash = TextField()
    name = TextField()
    user_id = BigIntegerField(null=True)
    project_id = BigIntegerField(null=True)
    version = IntegerField(default=1)
    created_at = BigIntegerField()
    expires_at = BigIntegerField(null=True)
    last_used_at = BigIntegerField(null=True)
    revoked_at = BigIntegerField(null=True)


class SignInAttempt(Numbered):
    """A recent try that has not proved right. Both names are keyed hashes."""

    source = TextField()
    username = TextField()
    at = BigIntegerField()
