"""Actors: who is writing, and the versions that the credential fence checks again."""

from dataclasses import dataclass
from enum import StrEnum

from models import clock, database, installation, text
from models.access.tables import DEFAULT_PROJECT, Project, RoleBinding, User
from models.errors import Forbidden, NotFound, NotSignedIn


class Role(StrEnum):
    """A buyer only buys and a viewer only reads. From clerk up, a role includes all before it."""

    BUYER = "buyer"
    VIEWER = "viewer"
    CLERK = "clerk"
    ADMIN = "admin"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        return other in _INCLUDES[self]


_INCLUDES: dict[Role | None, set[Role]] = {
    None: set(),
    Role.BUYER: {Role.BUYER},
    Role.VIEWER: {Role.VIEWER},
    Role.CLERK: {Role.BUYER, Role.VIEWER, Role.CLERK},
    Role.ADMIN: {Role.BUYER, Role.VIEWER, Role.CLERK, Role.ADMIN},
    Role.OWNER: set(Role),
}


class Via(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    DEVICE = "device"
    CLI = "cli"
    SYSTEM = "system"


@dataclass(frozen=True, kw_only=True)
class Actor:
    via: Via
    name: str
    project_id: int
    project_version: int
    key_id: str
    role: Role | None = None
    user_id: int | None = None
    user_version: int | None = None
    binding_version: int | None = None
    credential_id: int | None = None
    credential_version: int | None = None

    @property
    def sees_customers(self) -> bool:
        return self.role is not Role.VIEWER

    def may(self, role: Role | None) -> bool:
        return role is None or role in _INCLUDES[self.role]

    def require(self, role: Role | None) -> None:
        if not self.may(role):
            raise Forbidden("role_too_low", role=role)

    def confirm(self) -> None:
        """Refuse if anything that this actor rests on has changed. This is the credential fence."""
        [(key_id, user, credential, expires_at, project, binding)] = database.rows(
            """SELECT i.key_id, u.version, c.version, c.expires_at, p.version, b.version
               FROM project p CROSS JOIN installation i
               LEFT JOIN account u ON u.id = ?
               LEFT JOIN credential c ON c.id = ?
               LEFT JOIN role_binding b ON b.user_id = u.id AND b.project_id = p.id
               WHERE p.id = ?""",
            self.user_id,
            self.credential_id,
            self.project_id,
        )
        same = (key_id, user, credential) == (
            self.key_id,
            self.user_version,
            self.credential_version,
        )
        if not same or (expires_at is not None and expires_at <= clock.now()):
            raise NotSignedIn("credential_ended")
        if (project, binding) != (self.project_version, self.binding_version):
            raise Forbidden("access_changed")


def system(project_id: int | None = None) -> Actor:
    """The actor of what happens with nobody asking, such as expiry."""
    project = find_project() if project_id is None else Project.get_by_id(project_id)
    return actor_in(project, Via.SYSTEM)


def command_line(slug: str = DEFAULT_PROJECT, username: str | None = None) -> Actor:
    """The deployer, who may do anything, or the deployer acting with one user's role."""
    project = find_project(slug)
    if username is None:
        return actor_in(project, Via.CLI)
    user = find_user(username)
    if user.disabled:
        raise Forbidden("user_disabled", name=user.name)
    actor = actor_in(project, Via.CLI, user)
    if actor.role is None:
        raise NotFound("not_a_member", name=user.name)
    return actor


def actor_in(project: Project, via: Via, user: User | None = None) -> Actor:
    """An actor that rests on no credential."""
    binding = user and RoleBinding.get_or_none(user_id=user.id, project_id=project.id)
    role = Role(binding.role) if binding and binding.role else None
    return Actor(
        via=via,
        name=user.name if user else "",
        project_id=project.id,
        project_version=project.version,
        key_id=installation.current().key_id,
        role=role if user else Role.OWNER,
        user_id=user.id if user else None,
        user_version=user.version if user else None,
        binding_version=binding.version if binding else None,
    )


def find_project(slug: str = DEFAULT_PROJECT) -> Project:
    if project := Project.get_or_none(slug=text.line(slug, 200)):
        return project
    raise NotFound("no_such_project", name=slug)


def find_user(name: str) -> User:
    if user := User.get_or_none(name=text.fold(text.line(name, 200))):
        return user
    raise NotFound("no_such_user", name=name)
