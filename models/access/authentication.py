"""From a presented secret to an actor, in one query and with no cache."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from models import clock, database, installation
from models.access.actors import Actor, Role, Via
from models.access.tables import DEFAULT_PROJECT, Credential
from models.errors import NotFound, Unavailable

_NOTE_USE_EVERY = clock.MINUTE


class Membership(NamedTuple):
    project_id: int
    slug: str
    project_version: int
    paused: bool
    role: str | None
    binding_version: int | None


@dataclass(frozen=True)
class Identity:
    """A live credential, with the projects that it has ever been given."""

    via: Via
    name: str
    credential_id: int
    credential_version: int
    user_id: int | None
    user_version: int | None
    key_id: str
    memberships: list[Membership]
    is_phone: bool = False

    @property
    def projects(self) -> list[Membership]:
        return [each for each in self.memberships if each.role or self.via is Via.DEVICE]

    def project(self, slug: str | None, *, writing: bool) -> Membership:
        """The project that a request names, or else the caller's own."""
        # A form that names no project was made in the default one. If its sender has since
        # left that project, it must not land in another.
        if slug is None and writing and any(m.slug == DEFAULT_PROJECT for m in self.memberships):
            slug = DEFAULT_PROJECT
        for membership in self.projects:
            if slug in (None, membership.slug):
                return membership
        raise NotFound("not_found")

    def actor(self, membership: Membership) -> Actor:
        return Actor(
            via=self.via,
            name=self.name,
            project_id=membership.project_id,
            project_version=membership.project_version,
            key_id=self.key_id,
            role=Role(membership.role) if membership.role else None,
            user_id=self.user_id,
            user_version=self.user_version,
            binding_version=membership.binding_version,
            credential_id=self.credential_id,
            credential_version=self.credential_version,
        )


def secret_hash(via: Via, secret: str) -> str:
    return installation.current().sign(via, secret)


def idle_since(now: clock.Instant) -> clock.Instant:
    """A session that was last used then, or earlier, has ended."""
    return now - installation.current().settings.session_idle_seconds * clock.SECOND


def authenticate(via: Via, secret: str) -> Identity | None:
    now = clock.now()
    rows = database.rows(
        """SELECT c.last_used_at, coalesce(u.name, c.name), c.id, c.version, u.id, u.version,
                  c.phone_project_id, p.id, p.slug, p.version, p.paused, b.role, b.version
           FROM credential c
           LEFT JOIN account u ON u.id = c.user_id
           LEFT JOIN role_binding b ON b.user_id = c.user_id
                AND b.project_id = coalesce(c.phone_project_id, b.project_id)
           JOIN project p ON p.id = coalesce(b.project_id, c.project_id)
           WHERE c.secret_hash = ? AND c.revoked_at IS NULL AND u.disabled IS NOT TRUE
             AND (c.expires_at IS NULL OR c.expires_at > ?)
           ORDER BY p.id""",
        secret_hash(via, secret),
        now,
    )
    if not rows:
        return None
    last_used_at, name, credential_id, version, user_id, user_version, phone = rows[0][:7]
    key_id = installation.current().key_id
    if via is Via.SESSION and not phone and last_used_at <= idle_since(now):
        return None
    if last_used_at is None or abs(now - last_used_at) >= _NOTE_USE_EVERY:
        # Reading never waits for a writer: the next request can note the use as well.
        with suppress(Unavailable), database.locked(wait=False):
            Credential.update(last_used_at=now).where(Credential.id == credential_id).execute()
    memberships = [Membership._make(row[7:]) for row in rows]
    if phone:
        memberships = [_only_buying(each) for each in memberships]
    return Identity(
        via, name, credential_id, version, user_id, user_version, key_id, memberships, bool(phone)
    )


def _only_buying(membership: Membership) -> Membership:
    may_buy = membership.role and Role(membership.role).includes(Role.BUYER)
    return membership._replace(role=Role.BUYER if may_buy else None)
