"""`buygate order`."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import click

from blueprints import cli
from blueprints.imports.commands import importing
from models.access import audit
from models.access.actors import Role
from models.orders import shipments, template, waiting
from models.sales import stores


@click.group()
def order() -> None:
    """Bring in the marketplace's list of orders, and make the shipments file."""


order.add_command(
    importing(
        "orders",
        "Record the payments, parcels and refunds in the marketplace's list of orders. "
        "With FILE -, read standard input.",
    )
)


@order.command("shipments")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--again", type=click.IntRange(1, 2**62), metavar="N", help="Write file N again.")
@click.option("--store", default="", metavar="NAME", help="Whose parcels, if there are several.")
@cli.as_option
@cli.project_option
def shipments_(file: Path, again: int | None, store: str, username: str, project: str) -> None:
    """Write the parcels that no earlier file had to FILE (.xlsx, .csv or .txt)."""
    if (format_ := file.suffix.lower().lstrip(".")) not in template.FORMATS:
        raise click.BadParameter("it must end in .xlsx, .csv or .txt", param_hint="FILE")
    actor = cli.deployer(project, username)
    actor.require(Role.CLERK)
    made = shipments.get(actor.project_id, again) if again else None
    number = stores.called(actor.project_id, store)
    if made and number not in (None, made.store):
        raise click.BadParameter(f"file {again} is of another store", param_hint="--store")
    number = stores.one(actor.project_id, made.store if made else number).number
    (layout := template.of(actor.project_id, number)).require_usable()

    def content() -> Iterator[bytes]:
        # Only once FILE is open, so that a wrong path uses up no parcel.
        nonlocal made
        audit.record_export(actor, file.name)
        if not made and waiting.to_file(actor.project_id, number).exists():
            made = shipments.make(actor, str(uuid.uuid4()), number)
        yield from layout.fill(shipments.rows(made, layout) if made else (), format_)

    cli.save(file, content())
    if made:
        click.echo(f"Wrote shipments file {made.id} to {file}. Parcels in it: {made.parcels}.")
    else:
        click.echo(f"No parcel is new, so {file} has only the headings.")
    if held := waiting.count(waiting.held_back(actor.project_id, number)):
        click.echo(f"Parcels that wait for an answer at /alerts, and were left out: {held}.")
