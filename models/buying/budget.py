"""The optional daily budget of a project."""

from models import clock, database, installation, money
from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once
from models.money import Fen

# One statement, so that an order recorded meanwhile is counted exactly once. It is plain SQL, as it
# runs for the table, for each box ticked, and for Start.
_USED = """coalesce((SELECT sum(total_price_cap) FROM task_authorization
                     WHERE project_id = project.id AND status IN ('ACTIVE', 'FENCED')), 0)
         + coalesce((SELECT sum(total_price) FROM purchase_order
                     WHERE project_id = project.id AND created_at >= ? AND created_at < ?
                     AND merged_into_id IS NULL), 0)"""


def left(project_id: int, now: clock.Instant) -> Fen | None:
    """What may still be authorized today, or None if the project has no budget."""
    sql = f"SELECT daily_budget - ({_USED}) FROM project WHERE id = ? AND daily_budget IS NOT NULL"
    found = database.value(sql, *_today(now), project_id)
    return None if found is None else int(found)


def used(project_id: int, now: clock.Instant) -> Fen:
    """The caps of open authorizations, whenever made, and what today's orders really cost."""
    sql = f"SELECT {_USED} FROM project WHERE id = ?"
    return int(database.value(sql, *_today(now), project_id))


def _today(now: clock.Instant) -> tuple[clock.Instant, clock.Instant]:
    zone = installation.current().settings.timezone
    today = clock.day_of(now, zone)
    return clock.start_of(today, zone), clock.end_of(today, zone)


def set_budget(actor: Actor, key: str, budget: money.Fen | None) -> None:

    def change(tx: Write) -> None:
        Project.update(daily_budget=budget).where(Project.id == tx.project_id).execute()
        tx.audit("project.budget_set", total=budget and money.show(budget))

    replay = Replay("budget", key, budget)
    write_once(actor, Role.OWNER, replay, change)
