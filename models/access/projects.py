"""Projects. Each is a shop, with its own people, devices and tasks."""

from models.access import task_ids
from models.access.actors import Actor, Role, find_user
from models.access.tables import Project, RoleBinding, User
from models.access.writing import write
from models.errors import Conflict


def add(actor: Actor, slug: str) -> Project:
    slug = task_ids.parse(slug)
    with write(actor, Role.OWNER) as tx:
        if Project.get_or_none(slug=slug):
            raise Conflict("project_exists", name=slug)
        # The name is left out: this event is read by the admins of another project.
        tx.audit("project.added")
        return Project.create(slug=slug)


def every() -> list[Project]:
    return list(Project.select().order_by(Project.id))


def of_user(name: str) -> list[str]:
    """The ids of the projects in which someone has a role."""
    return [project.slug for project in open_to(find_user(name))]


def open_to(user: User) -> list[Project]:
    bound = Project.select().join(RoleBinding)
    with_role = bound.where(RoleBinding.user == user.id, RoleBinding.role.is_null(False))
    return list(with_role.order_by(Project.id))
