"""`buygate export`."""

import sys
from pathlib import Path

import click

from blueprints import cli
from models.access import audit
from models.reports import export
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
@cli.project_option
def export_(file: Path, format_: str | None, project: str, **filters: str) -> None:
    """Export tasks to FILE (.csv or .xlsx), or as CSV to standard output."""
    actor, wanted = cli.deployer(project), listing.parse_filter(filters)
    project_id = actor.project_id
    if str(file) == "-":
        audit.record_export(actor, "tasks")
        sys.stdout.buffer.writelines(export.export(project_id, wanted, format_ or "csv"))
        sys.stdout.buffer.flush()
        return
    endings = [format_] if format_ else export.FORMATS
    if (ending := file.suffix.lower().lstrip(".")) not in endings:
        raise click.BadParameter(f"it must end in .{' or .'.join(endings)}", param_hint="FILE")
    audit.record_export(actor, file.name)
    cli.save(file, export.as_file(project_id, wanted, ending))
