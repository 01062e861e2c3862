"""`buygate import`, and the other commands that import a file."""

import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import click

from blueprints import cli
from blueprints.imports import printing
from models.access.actors import Actor, Role
from models.errors import Invalid
from models.imports import downloads, imports, kinds, planning, preview, uploads
from models.imports.choices import BLANK_REFERENCES, HIDDEN_ROWS, Choices
from models.imports.kinds import Kind
from models.sheets import decoding, files, limits


def importing(name: str, help_: str) -> click.Command:
    """The command for one kind of file. With no name, it is for sales and purchase lists."""
    possible = [kinds.get(each) for each in ([name] if name else kinds.TO_BUY)]

    def run(username: str, project: str, **options: Any) -> None:
        actor = cli.deployer(project, username)
        actor.require(Role.CLERK)
        given = {option: value for option, value in options.items() if value is not None}
        given.setdefault("kind", name)
        _import(actor, **given)

    command = click.Command("import", callback=run, params=[*_options(possible)], help=help_)
    cli.as_option(cli.project_option(command))
    return command


def _options(possible: list[Kind]) -> Iterator[click.Parameter]:
    def flag(name: str, help_: str) -> click.Option:
        return click.Option([name], is_flag=True, help=help_)

    def pairs(names: list[str], metavar: str, help_: str) -> click.Option:
        return click.Option(names, multiple=True, metavar=metavar, callback=_pairs, help=help_)

    def one_of(name: str, choices: Iterable[str], help_: str) -> click.Option:
        return click.Option([name], type=click.Choice(list(choices)), help=help_)

    kind = possible[0]
    yield click.Argument(["file"], type=click.File("rb"))
    yield flag("--dry-run", "Show what each row would do, and change nothing.")
    if len(possible) > 1:
        yield one_of("--kind", (each.name for each in possible), "What it is, if not as guessed.")
    meanings = f"What a column means: {', '.join(kind.meanings)}. @B names column B."
    yield pairs(["--map", "columns"], "HEADING=FIELD", meanings)
    yield flag("--accept", "Take what is proposed for the columns that are asked about.")
    if kind.statuses:
        actions = f"What a status asks for: {', '.join(kind.actions)}."
        yield pairs(["--status", "statuses"], "VALUE=ACTION", actions)
    if kind.given:
        given = f"One value for a column that the file lacks: {', '.join(kind.given)}."
        yield pairs(["--set", "values"], "FIELD=VALUE", given)
    yield click.Option(["--sheet"], metavar="NAME", help="The sheet, if not the one found.")
    header = "The row of the headings, if not the one found. 0 says that there is none."
    yield click.Option(["--header-row"], type=click.IntRange(0), metavar="N", help=header)
    encodings = f"A text file's, if not the one found: {', '.join(decoding.ENCODINGS)}."
    yield click.Option(["--encoding"], metavar="NAME", help=encodings)
    if kind.order:
        above = "Whether a blank order number among filled ones is that of the row above."
        yield one_of("--blank-references", BLANK_REFERENCES, above)
    yield one_of("--hidden-rows", HIDDEN_ROWS, "What to do with hidden rows.")
    yield click.Option(
        ["--leave-out", "left_out"], type=int, multiple=True, metavar="ROW", help="Leave a row out."
    )
    back = "Read a row that would be passed over."
    yield click.Option(
        ["--bring-back", "brought_back"], type=int, multiple=True, metavar="ROW", help=back
    )
    yield flag("--skip-invalid", "Leave out rows with errors; import the rest.")
    save = "Save the rows with errors."
    yield click.Option(["--save-invalid"], type=cli.output_file, metavar="FILE.xlsx", help=save)
    if kind.makes_drafts:
        store = "The store of every row. It is added if it is new. #1 is the first store."
        yield click.Option(["--store"], metavar="NAME", help=store)
        yield pairs(["--split", "splits"], "VARIANT=COLOUR|SIZE", "How a variant is cut in two.")
        yield flag(
            "--again",
            "Buy again the rows whose task was canceled or failed, and those with no reference "
            "that equal an earlier row.",
        )


def _pairs(_: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"write it as {option.metavar}")
    # A heading may hold "=", and so may a value, but the name of a field or an action never does.
    split = str.partition if option.name == "values" else str.rpartition
    pairs = {name.strip(): value.strip() for name, _, value in (split(p, "=") for p in given)}
    same = {"goods_id": "goods", "goods_url": "goods"} if option.name == "columns" else {}
    return {name: same.get(value, value) for name, value in pairs.items()}


def _import(
    actor: Actor,
    file: BinaryIO,
    dry_run: bool,
    skip_invalid: bool,
    save_invalid: Path | None = None,
    **chosen: Any,
) -> None:
    if save_invalid and (save_invalid.suffix.lower() != ".xlsx" or save_invalid.exists()):
        raise click.BadParameter("name a new .xlsx file", param_hint="--save-invalid")
    choices = Choices(**chosen)
    book = files.read(file.read(limits.FILE_BYTES + 1), choices.encoding)
    plan = planning.plan(actor.project_id, book, choices, printing.progress)
    if not (choices.kind or plan.kind.makes_drafts):
        raise Invalid(f"is_of_{plan.kind.name}")

    printing.describe(plan)
    if save_invalid and plan.invalid:
        cli.save(save_invalid, [downloads.invalid_rows(plan, ("row", "problem"), printing.explain)])
    if plan.invalid and not (plan.questions or plan.proposals or skip_invalid):
        printing.say("Mend these rows, or leave them out with --skip-invalid.", err=True)
    imports.require_ready(plan, skip_invalid)
    if dry_run:
        report = preview.decide(actor, plan).expected
    else:
        replay = imports.replay_of(str(uuid.uuid4()), "")
        name = uploads.file_name(str(getattr(file, "name", "")))
        _, report = imports.run(actor, replay, name, plan, skip_invalid=skip_invalid)
    printing.summarize(plan, report, dry_run)


import_ = importing(
    "", "Import sales or a purchase list as drafts. With FILE -, read standard input."
)
