"""`buygate product`."""

from functools import partial
from pathlib import Path

import click

from blueprints import cli
from blueprints.imports.commands import importing
from models.sources import export


@click.group()
def product() -> None:
    """What the shop sells, and where it buys each thing."""


product.add_command(importing("products", "Import products and their sources."))


@product.command("export")
@click.argument("file", type=cli.output_file, default="-")
@cli.project_option
def export_(file: Path, project: str) -> None:
    """Export products to FILE (.csv or .xlsx), or as CSV to standard output."""
    actor = cli.deployer(project)
    cli.export(actor, file, "products", partial(export.export, actor.project_id))
