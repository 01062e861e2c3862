"""The optional daily budget of a project."""

from models import clock, database, installation, money
from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once
from models.money import Fen


def left(project_id: int, now: clock.Instant) -> Fen | None:
    """What may still be authorized today, or None if the project has no budget."""
    # Plain SQL, here and below, as it runs for the table, for each box ticked, and for Start.
    budget: Fen | None = database.value("SELECT daily_budget FROM project WHERE id = ?", project_id)
    return None if budget is None else budget - used(project_id, now)


def used(project_id: int, now: clock.Instant) -> Fen:
    """The caps of open authorizations, whenever made, and what today's orders really cost."""
    zone = installation.current().settings.timezone
    today = clock.day_of(now, zone)
    # One statement, so that an order recorded meanwhile is counted exactly once.
    [(reserved, ordered)] = database.rows(
        """SELECT (SELECT sum(total_price_cap) FROM task_authorization
                   WHERE project_id = ? AND status IN ('ACTIVE', 'FENCED')),
                  (SELECT sum(total_price) FROM purchase_order
                   WHERE project_id = ? AND created_at >= ? AND created_at < ?
                   AND merged_into_id IS NULL)""",
        project_id,
        project_id,
        clock.start_of(today, zone),
        clock.end_of(today, zone),
    )
    return int(reserved or 0) + int(ordered or 0)


def set_budget(actor: Actor, key: str, budget: money.Fen | None) -> None:

    def change(tx: Write) -> None:
        Project.update(daily_budget=budget).where(Project.id == tx.project_id).execute()
        tx.audit("project.budget_set", total=budget and money.show(budget))

    replay = Replay("budget", key, budget)
    write_once(actor, Role.OWNER, replay, change)
