"""buygate: the application factory and the `buygate` command."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blueprints import cli
from models import installation

if TYPE_CHECKING:
    from flask import Flask

# Named rather than imported, so that a command loads only what it runs.
BLUEPRINTS = (
    "blueprints.web.pages",
    "blueprints.access.sessions",
    "blueprints.access.account",
    "blueprints.access.team",
    "blueprints.access.audit",
    "blueprints.tasks.table",
    "blueprints.buying.start",
    "blueprints.tasks.task",
    "blueprints.tasks.drafts",
    "blueprints.imports.pages",
    "blueprints.reports.export",
    "blueprints.buying.batches",
    "blueprints.buying.buy",
    "blueprints.buying.device",
    "blueprints.orders.pages",
    "blueprints.reports.overview",
)
COMMANDS = {
    "user": "blueprints.access.commands:user",
    "token": "blueprints.access.commands:token",
    "device": "blueprints.access.commands:device",
    "project": "blueprints.access.commands:project",
    "import": "blueprints.imports.commands:import_",
    "export": "blueprints.reports.commands:export_",
    "task": "blueprints.console.commands:task",
    "backup": "blueprints.maintenance.commands:backup",
    "restore": "blueprints.maintenance.commands:restore",
    "check": "blueprints.maintenance.commands:check",
    "move-to-postgres": "blueprints.maintenance.commands:move_to_postgres",
}


def create_app(folder: Path | None = None, environment: Mapping[str, str] = os.environ) -> "Flask":
    from blueprints.web import factory

    home = installation.open_folder(folder or cli.data_folder(), environment)
    app = factory.flask_app(Path(__file__).parent, home)
    for name in BLUEPRINTS:
        app.register_blueprint(import_module(name).bp)
    if home.settings.console:
        import_module("blueprints.console").install(app)
    return app


@click.group(cls=cli.Commands, lazy=COMMANDS)
@click.version_option(package_name="buygate")
def main() -> None:
    """Authorize a shop's purchases, at most once each. The system never pays."""


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@cli.port_option
@cli.profile_option
def serve(host: str, port: int, profile: str | None) -> None:
    """Run the server."""
    from blueprints import serving

    chosen = {"BUYGATE_PROFILE": profile} if profile else {}
    serving.serve(create_app(environment={**os.environ, **chosen}), host, port)


@main.command()
@cli.port_option
def demo(port: int) -> None:
    """Run the server on throwaway sample data."""
    from blueprints import demo

    demo.serve(create_app, port)


if __name__ == "__main__":
    main(prog_name="buygate")
