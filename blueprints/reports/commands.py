"""`buygate export`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from blueprints import cli
from models.reports import export
from models.sales import stores
from models.tasks import listing


@click.command("export")
@click.argument("file", type=cli.output_file, default="-")
@click.option(
    "--format",
    "format_",
    type=click.Choice(export.FORMATS),
    help="For standard output, where the default is csv. A FILE's ending says its format.",
)
@click.option("--keyword", default="", help="Only tasks that this search finds.")
@click.option("--status", default="", help="Only tasks in this state, such as DRAFT.")
@click.option("--created-from", "--from", default="", metavar="DATE", help="The first day.")
@click.option("--created-to", "--to", default="", metavar="DATE", help="The last day.")
@click.option("--store", default="", metavar="NAME", help="Only the tasks of this store.")
@cli.project_option
def export_(file: Path, format_: str | None, project: str, store: str, **filters: str) -> None:
    """Export tasks to FILE (.csv or .xlsx), or as CSV to standard output."""
    wanted = listing.parse_filter(actor := cli.deployer(project), filters)
    wanted = replace(wanted, store=stores.called(actor.project_id, store))
    cli.export(actor, file, "tasks", partial(export.export, actor, wanted), format_)
