"""The switch that stops all buyers at once."""

from models.access.actors import Actor, Role
from models.access.tables import Project
from models.access.writing import Replay, Write, write_once


def set_paused(actor: Actor, key: str, paused: bool) -> None:

    def change(tx: Write) -> None:
        Project.update(paused=paused).where(Project.id == tx.project_id).execute()
        tx.audit("project.paused" if paused else "project.resumed")

    replay = Replay("pause", key, paused)
    write_once(actor, Role.ADMIN, replay, change)
