"""buygate: the application factory and the `buygate` command."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blueprints import cli
from models import installation, network

if TYPE_CHECKING:
    from flask import Flask

# Named rather than imported, so that a command loads only what it runs.
COMMANDS = {
    "user": "blueprints.access.commands:user",
    "token": "blueprints.access.commands:token",
    "device": "blueprints.access.commands:device",
    "project": "blueprints.access.commands:project",
    "import": "blueprints.imports.commands:import_",
    "order": "blueprints.orders.commands:order",
    "product": "blueprints.products.commands:product",
    "export": "blueprints.reports.commands:export_",
    "task": "blueprints.console.commands:task",
    "backup": "blueprints.maintenance.commands:backup",
    "restore": "blueprints.maintenance.commands:restore",
    "check": "blueprints.maintenance.commands:check",
    "erase": "blueprints.maintenance.commands:erase",
    "move-to-postgres": "blueprints.maintenance.commands:move_to_postgres",
}


def create_app(folder: Path | None = None, environment: Mapping[str, str] = os.environ) -> "Flask":
    # Imported here, so that commands which serve no page start without Flask.
    from blueprints import site
    from blueprints.web import factory
    from models.sales import gate

    home = installation.open_folder(folder or cli.data_folder(), environment)
    gate.apply_limits()
    app = factory.flask_app(Path(__file__).parent, home, site.BLUEPRINTS)
    if home.settings.console:
        from blueprints import console

        console.install(app)
    return app


@click.group(cls=cli.Commands, lazy=COMMANDS)
@click.version_option(package_name="buygate")
def main() -> None:
    """Authorize a shop's purchases, at most once each. The system never pays."""


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@cli.port_option
@cli.profile_option
@click.option("--phones", is_flag=True, help="Also let paired phones on the shop's network buy.")
@click.option("--open", "open_", is_flag=True, help="Open the browser, on a running server if any.")
def serve(host: str, port: int, profile: str | None, phones: bool, open_: bool) -> None:
    """Run the server."""
    from blueprints import serving
    from blueprints.serving.opening import Opening

    environment = {**os.environ, **({"BUYGATE_PROFILE": profile} if profile else {})}
    home = installation.read_folder(cli.data_folder(), environment)
    if phones and home.settings.phones == network.OFF:
        environment["BUYGATE_PHONES"] = network.AUTO
    opening = Opening(home.folder, wanted=open_)
    if not opening.opened_another():
        serving.serve(create_app(home.folder, environment), host, port, opening=opening)


@main.command()
@cli.port_option
def demo(port: int) -> None:
    """Run the server on throwaway sample data."""
    from blueprints import demo

    demo.serve(create_app, port)


if __name__ == "__main__":
    main(prog_name="buygate")
