"""`buygate task`. It works in every profile; running on the machine is its proof of presence."""

import json
import uuid
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from blueprints import cli
from models import clock
from models.access.actors import Actor
from models.console import catalog, definitions, saving
from models.console.definitions import COMMAND, PURCHASE
from models.errors import TooLarge

task_argument = click.argument("task_id", metavar="ID")
optional_as_option = click.option(
    "--as", "username", metavar="USER", help="Act with this user's name and role."
)


@click.group()
def task() -> None:
    """Define command tasks and purchase drafts."""


@task.command()
@click.argument("file", type=click.File("rb"))
@cli.as_option
@cli.project_option
def put(file: BinaryIO, username: str, project: str) -> None:
    """Create or revise a task from a JSON document, or from standard input if FILE is -."""
    from blueprints.console import schemas
    from blueprints.web import gate, strict_json

    if len(body := file.read(gate.SMALL_BODY + 1)) > gate.SMALL_BODY:
        raise TooLarge("too_large", limit=gate.SMALL_BODY // 1024)
    document = strict_json.parse(schemas.TaskFile, body).model_dump()
    _put(cli.deployer(project, username), document)


@task.command()
@task_argument
@cli.project_option
def show(task_id: str, project: str) -> None:
    """Print a task with its spec, as a document that `put` accepts as the next revision."""
    document = _next_revision(cli.deployer(project), task_id)
    click.echo(json.dumps(document, ensure_ascii=False, indent=2).encode())


@task.command("list")
@click.option("--kind", type=click.Choice([COMMAND, PURCHASE]), help="Only tasks of this kind.")
@cli.project_option
def list_tasks(kind: str | None, project: str) -> None:
    """List a project's tasks."""
    cli.print_table(
        ("ID", "KIND", "REVISION", "STATE", "NAME"),
        (
            (each.task_id, each.kind, each.revision, _state(each), each.name)
            for each in _every_task(cli.deployer(project), kind)
        ),
    )


@task.command()
@task_argument
@optional_as_option
@cli.project_option
def enable(task_id: str, username: str | None, project: str) -> None:
    """Let a command task be run."""
    _set_enabled(cli.deployer(project, username), task_id, True)


@task.command()
@task_argument
@optional_as_option
@cli.project_option
def disable(task_id: str, username: str | None, project: str) -> None:
    """Refuse new runs of a command task. One that is under way goes on."""
    _set_enabled(cli.deployer(project, username), task_id, False)


def _set_enabled(actor: Actor, task_id: str, enabled: bool) -> None:
    document = _next_revision(actor, task_id)
    if document["enabled"] == enabled:
        _report(task_id, document["kind"], document["expectedRevision"])
    else:
        _put(actor, document | {"enabled": enabled})


def _next_revision(actor: Actor, task_id: str) -> dict[str, Any]:
    mutation = {"mutationId": str(uuid.uuid4()), "occurredAt": clock.rfc3339(clock.now())}
    return {"taskId": task_id, **mutation, **catalog.definition_of(actor.project_id, task_id)}


def _put(actor: Actor, document: dict[str, Any]) -> None:
    definition = definitions.parse(actor.project_id, document["taskId"], document)
    defined = saving.from_command_line(actor, definition)
    _report(defined.task_id, defined.kind, defined.revision)


def _report(task_id: str, kind: str, revision: int) -> None:
    click.echo(json.dumps({"taskId": task_id, "kind": kind, "revision": revision}))


def _every_task(actor: Actor, kind: str | None) -> Iterator[catalog.Summary]:
    after: str | None = ""
    while after is not None:
        items, after = catalog.page(actor.project_id, kind, after, catalog.LARGEST_PAGE)
        yield from items


def _state(summary: catalog.Summary) -> str:
    return summary.status or ("enabled" if summary.enabled else "disabled")
