"""What all commands share."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from blueprints import wording
from models import clock, database, installation, scratch, settings
from models.access import actors, audit
from models.access.actors import Actor
from models.access.tables import DEFAULT_PROJECT
from models.buying import deadlines
from models.errors import Refusal
from models.sheets import output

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
output_file = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


class Commands(click.Group):
    """Loads a command when it is asked for, and turns a refusal into a plain message."""

    def __init__(self, *args: Any, lazy: Mapping[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lazy = lazy

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.lazy]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.lazy:
            # What a command makes mostly lives until its end, so collecting finds little.
            gc.set_threshold(100_000)
            atexit.register(gc.freeze)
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


def deployer(project: str = DEFAULT_PROJECT, username: str | None = None) -> Actor:
    """Open the data folder and return the actor for whoever runs the command."""
    installation.open_folder(data_folder(), os.environ)
    deadlines.settle_due()
    return actors.command_line(project, username)


def when(at: clock.Instant | None) -> str:
    return "never" if at is None else clock.local(at, installation.current().settings.timezone)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def export(
    actor: Actor,
    file: Path,
    name: str,
    make: Callable[[str], Iterable[bytes]],
    format_: str | None = None,
) -> None:
    """Write what `make` gives for a format to a file of that ending, or to standard output."""
    if str(file) == "-":
        audit.record_export(actor, name)
        sys.stdout.buffer.writelines(make(format_ or "csv"))
        sys.stdout.buffer.flush()
        return
    endings = [format_] if format_ else ["csv", "xlsx"]
    if (ending := file.suffix.lower().lstrip(".")) not in endings:
        raise click.BadParameter(f"it must end in .{' or .'.join(endings)}", param_hint="FILE")
    audit.record_export(actor, file.name)
    save(file, output.for_people(make(ending), ending))


def save(path: Path, pieces: Iterable[bytes]) -> None:
    try:
        with scratch.whole_or_absent(path) as draft, draft.open("wb") as opened:
            opened.writelines(pieces)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from None
