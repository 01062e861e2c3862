"""`buygate backup`, `restore`, `check`, `erase` and `move-to-postgres`."""

import os
import uuid
from pathlib import Path

import click

from blueprints import cli, wording
from models import clock, installation
from models.access import projects
from models.access.tables import User
from models.errors import Refusal
from models.maintenance import backups, checking, compacting, erasing, moving, timestamps
from models.maintenance.recovery import Recovered
from models.tasks import tasks


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the database, settings and key into a new zip file. The server may be running."""
    home = backups.back_up(cli.data_folder(), os.environ, file)
    click.echo(f"Backed up {home.folder} to {file}. {_contents()}")


@click.command()
@click.argument("file", required=False, type=click.Path(True, dir_okay=False, path_type=Path))
@click.option(
    "--in-place",
    is_flag=True,
    help="Instead of FILE: the database was already put back, as by pg_restore.",
)
def restore(file: Path | None, in_place: bool) -> None:
    """Put a backup back. Stop the server first.

    The backup may predate purchases and revocations. So this ends every session and token,
    sends authorized tasks to review and holds the drafts.
    """
    if in_place == (file is not None):
        raise click.UsageError("Give either FILE or --in-place.")
    if file is None:
        _report(backups.recover_in_place(cli.data_folder(), os.environ))
        return
    restored = backups.restore(cli.data_folder(), os.environ, file)
    click.echo(f"Restored {file}.")
    if restored.replaced:
        click.echo(f"What it replaced is kept in {restored.replaced}")
    if restored.settings_changed:
        click.echo("The backup's settings differ from those replaced. Look at buygate.toml.")
    _report(restored.recovered)


@click.command()
@click.option(
    "--repair",
    is_flag=True,
    help="Mend future times, counts and the search index. Be sure that the clock is right.",
)
def check(repair: bool) -> None:
    """Verify the database, and fail if it has a fault. The server may be running."""
    home = installation.open_folder(cli.data_folder(), os.environ)
    faults = checking.faults()
    if repair and (mendable := list(filter(checking.can_repair, faults))):
        if taken := checking.repair(mendable):
            click.echo(f"Took a backup first: {taken}")
        for fault in mendable:
            click.echo(f"Repaired: {wording.explain(fault)}")
        faults = checking.faults()
    if faults:
        mendable_only = all(map(checking.can_repair, faults))
        raise Refusal("faults_repairable" if mendable_only else "faults_found", faults)
    if events := timestamps.audit_events_in_future(clock.now()):
        click.echo(f"Audit events dated in the future, which are never rewritten: {events}.")
    click.echo(f"No faults in {home.folder}. {_contents()}")


@click.command()
@click.option("--before", default="", metavar="DAY", help="Tasks created before this day.")
@click.option("--reference", default="", metavar="NUMBER", help="The tasks of one order.")
@click.option("--customer", default="", metavar="WHO", help="A whole phone number or recipient.")
@click.option("--dry-run", is_flag=True, help="Only count the tasks.")
@cli.project_option
def erase(project: str, dry_run: bool, **typed: str) -> None:
    """Erase the addresses, notes and buyers' reasons of finished tasks, for good."""
    if sum(map(bool, typed.values())) != 1:
        raise click.UsageError("Give one of --customer, --reference and --before.")
    actor = cli.deployer(project)
    scope = erasing.parse_scope(typed)
    if dry_run:
        found = erasing.count(actor.project_id, scope)
        click.echo(f"Tasks whose address and note would be erased: {found.finished}.")
    else:
        found = erasing.erase(actor, str(uuid.uuid4()), scope)
        click.echo(f"Tasks whose address and note were erased: {found.finished}.")
        click.echo("Older backups still have them.")
    if not any(found):
        click.echo("Nothing matches. Check what you typed; or it has been erased already.")
    if found.unfinished:
        click.echo(f"Unfinished tasks, which keep theirs: {found.unfinished}.")
    if compacting.is_pending():
        click.echo(
            "Traces may remain in the database's free space. A server clears it at the next "
            "quiet moment, if the disk has room for a copy."
        )


def _postgres_url(_context: click.Context, _parameter: click.Parameter, url: str) -> str:
    if not url.startswith(("postgresql://", "postgres://")):
        raise click.BadParameter("it must start with postgresql://")
    return url


@click.command()
@click.argument("url", callback=_postgres_url)
def move_to_postgres(url: str) -> None:
    """Move everything into an empty PostgreSQL database. Stop the server first.

    The SQLite database stays in the folder, and never serves again.
    """
    moving.to_postgres(cli.data_folder(), os.environ, url)
    click.echo(
        f"Moved. Set database_url to that address in {cli.data_folder() / 'buygate.toml'}.\n"
        "Give each further server a copy of that file and of secret_key."
    )


def _contents() -> str:
    """So that nobody takes comfort in the wrong, empty folder."""
    total = sum(sum(tasks.status_counts(project.id).values()) for project in projects.every())
    return f"Tasks: {total}. Accounts: {User.select().count()}."


def _report(recovered: Recovered) -> None:
    click.echo(
        f"Sessions, API tokens and devices ended: {recovered.credentials_ended}.\n"
        f"Authorized tasks sent to review, at /orders: {recovered.sent_to_review}.\n"
        f"Drafts held, at /drafts?show=held: {recovered.drafts_held}.\n"
        "These accounts are back, with the passwords and roles that they had then.\n"
        "Before you serve, disable any that should be gone: buygate user disable NAME"
    )
    cli.print_table(("NAME", "PROJECT", "ROLE"), recovered.accounts)
