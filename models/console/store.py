"""The only code that writes definitions. It takes nothing less than `local_console` assurance."""

from typing import Any

from models.access import task_ids
from models.access.writing import Write, write_once
from models.console.assurance import LocalConsole
from models.console.definitions import COMMAND, Command, Defined, Definition
from models.console.tables import CommandRevision, CommandTask
from models.errors import Conflict
from models.sales import drafts
from models.tasks import selection, store, tasks
from models.tasks.fields import Draft
from models.text import to_json


def put(principal: LocalConsole, definition: Definition) -> Defined:
    """The head, the revision, the replay record and the audit event commit together."""
    actor, content = principal.actor, definition.content
    details = {"assurance": "local_console", "authorization_id": principal.authorization_id}

    def change(tx: Write) -> int:
        _require_expected(tx, definition)
        if isinstance(content, Command):
            return _put_command(tx, definition, content, details)
        return _put_purchase(tx, definition, content, details)

    done = write_once(actor, definition.role, definition.replay(actor), change)
    return Defined(definition.task_id, definition.kind, done.result, done.replayed)


def _require_expected(tx: Write, definition: Definition) -> None:
    kind, current = task_ids.kind_of(tx.project_id, definition.task_id), None
    if kind not in (None, definition.kind):
        raise Conflict("kind_differs", kind=kind)
    if kind == COMMAND:
        current = CommandTask.get(project_id=tx.project_id, task_id=definition.task_id).revision
    elif kind:
        current = tasks.get(tx.project_id, definition.task_id).version
    if current != definition.expected_revision:
        raise Conflict("revision_differs", currentRevision=current)


def _put_command(
    tx: Write, definition: Definition, command: Command, details: dict[str, Any]
) -> int:
    task_id, revision = definition.task_id, (definition.expected_revision or 0) + 1
    if revision == 1:
        task_ids.reserve(tx, COMMAND, [task_id])
        head = CommandTask(project_id=tx.project_id, task_id=task_id, created_at=tx.now)
    else:
        head = CommandTask.get(project_id=tx.project_id, task_id=task_id)
    head.revision = revision
    head.save()
    CommandRevision.create(
        **command._asdict() | {"labels": to_json(command.labels), "args": to_json(command.args)},
        task_row=head.id,
        revision=revision,
        mutation_id=definition.mutation_id,
        occurred_at=definition.occurred_at,
        created_by=tx.actor.name,
        created_at=tx.now,
    )
    action = "command.created" if revision == 1 else "command.revised"
    tx.audit(action, command=task_id, revision=revision, **details)
    return revision


def _put_purchase(tx: Write, definition: Definition, draft: Draft, details: dict[str, Any]) -> int:
    task_id, version = definition.task_id, definition.expected_revision
    if version is None:
        return drafts.add(tx, draft, task_id, **details).version
    [task] = selection.require_drafts(tx.project_id, {task_id: version})
    drafts.revise(tx, {task: draft}, **details)
    if (revised := tasks.at_row(task.id)).version == version:  # Every definition is a revision.
        [revised] = store.update(tx, "task.edited", [store.Edit(task, {})], **details)
    return revised.version
