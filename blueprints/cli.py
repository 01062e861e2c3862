"""What all commands share."""

import io
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from blueprints import wording
from models import clock, database, installation, settings
from models.access import fence
from models.access.fence import Fence
from models.access.tables import DEFAULT_PROJECT
from models.errors import Refusal
from models.purchases import deadlines

project_option = click.option(
    "--project", default=DEFAULT_PROJECT, show_default=True, metavar="ID", help="The project."
)
as_option = click.option(
    "--as", "username", required=True, metavar="USER", help="Act with this user's name and role."
)
port_option = click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="The port."
)
profile_option = click.option(
    "--profile", type=click.Choice(settings.PROFILES), help="Overrides the setting of this name."
)


class Commands(click.Group):
    """Loads a command when it is asked for, and turns a refusal into a plain message."""

    def __init__(self, *args: Any, lazy: Mapping[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.lazy]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.lazy:
            command: click.Command = resolve_name(self.lazy[cmd_name])
            return command
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it may lack even ¥.
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(wording.as_text(refusal)) from None
        except database.faults() as error:
            raise click.ClickException(wording.as_text(database.unavailable(error))) from None


def data_folder() -> Path:
    named = os.environ.get(settings.FOLDER_VARIABLE)
    return Path(named or click.get_app_dir("buygate")).expanduser()


def deployer(project: str = DEFAULT_PROJECT, username: str | None = None) -> Fence:
    """Open the data folder and return the fence of whoever runs the command."""
    installation.open_folder(data_folder(), os.environ)
    deadlines.settle_due()
    return fence.command_line(project, username)


def when(at: clock.Instant | None) -> str:
    return "never" if at is None else clock.local(at, installation.current().settings.timezone)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
