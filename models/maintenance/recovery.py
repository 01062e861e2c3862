"""What a restored database needs before it may serve.

A backup knows nothing of what came after it: purchases that were made, and access that was
taken away. So whatever could still be bought waits for a person, and every credential ends.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from models import database, installation
from models.access import actors, credentials, projects, users
from models.access.tables import Project
from models.access.writing import Write, write
from models.buying.tables import AuthorizationStatus
from models.sales import following, stored
from models.tasks import alerts, authorizations, listing, store, tasks
from models.tasks.states import CLAIMED, DRAFT, PENDING, SUBMITTING, Status
from models.tasks.tasks import Task

# Ids that were given out after the backup may be on parcels and in people's notes.
SKIPPED_TASK_NUMBERS = 100_000

_RESTORED = tasks.because("restored")


@dataclass
class Recovered:
    credentials_ended: int = 0
    sent_to_review: int = 0
    drafts_held: int = 0
    accounts: list[tuple[str, str, str]] = field(default_factory=list)  # Name, project, role.


def recover(known_task_numbers: Mapping[str, int]) -> Recovered:
    """Recover every project, or none."""
    done = Recovered()
    with database.locked():
        installation.record_key()  # All that the former key vouched for ends here.
        for project in projects.every():
            with write(actors.command_line(project.slug), None) as tx:
                tx.audit("project.restored")
                done.credentials_ended += credentials.revoke_where(tx)
                done.sent_to_review += _send_to_review(tx)
                done.drafts_held += _hold_drafts(tx)
                _hold_waiting_sales(tx)
            reached = max(project.last_task_number, known_task_numbers.get(project.slug, 0))
            Project.update(
                version=Project.version + 1,
                imports_held=True,
                last_task_number=reached + SKIPPED_TASK_NUMBERS,
            ).where(Project.id == project.id).execute()
            done.accounts += [
                (member.name, project.slug, member.role)
                for member in users.members(project.id)
                if member.role and not member.disabled
            ]
    return done


def _send_to_review(tx: Write) -> int:
    sent = 0
    for status in (PENDING, CLAIMED):
        for some in _having(tx, status):
            sent += len(
                authorizations.withdraw(
                    tx, "task.restored", some, AuthorizationStatus.REVOKED, **_RESTORED
                )
            )
    # A fenced authorization stays open until a person settles it.
    for some in _having(tx, SUBMITTING):
        sent += len(store.move(tx, "task.restored", some, **_RESTORED))
    return sent


def _hold_drafts(tx: Write) -> int:
    held = 0
    for some in _having(tx, DRAFT):
        loaded = stored.load({task.sale_id for task in some})
        for task in some:
            loaded[task.sale_id].alert("maybe_bought", why="restored")
        following.follow(tx, loaded.values())
        held += len(some)
    return held


def _hold_waiting_sales(tx: Write) -> None:
    """An answer since the backup may have given a sale a task. The hold sleeps until one does."""
    asked = alerts.select("project_id = ? AND state = 'OPEN'", tx.project_id)
    loaded = stored.load({each.sale_id for each in asked})
    for sale in loaded.values():
        if sale.is_wanted and not sale.living:
            sale.alert("maybe_bought", why="restored")
    following.follow(tx, loaded.values())


def _having(tx: Write, status: Status) -> Iterator[list[Task]]:
    return listing.chunks(tx.project_id, listing.Filter(status=status))
