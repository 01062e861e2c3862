"""`buygate import` and `buygate export`."""

import sys
import uuid
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import click

from blueprints import cli, wording
from models import files, money
from models.access.fence import Role
from models.errors import Problem
from models.purchases import exporting, listing
from models.purchases.importing import handouts, imports, limits, planning, preview, uploads
from models.purchases.importing.choices import BLANK_REFERENCES, GIVEN_FIELDS, HIDDEN_ROWS, Choices
from models.purchases.importing.headings import FILLS, UNSETTLED
from models.purchases.importing.imports import Outcome
from models.purchases.importing.planning import Plan

_PRICE = "--map HEADING=unit_price_cap, =total_price_cap or =ignore"
_KEEP_ONE = "--map HEADING=ignore, or by letter, --map @B=ignore"
_HOW_TO_ANSWER = {
    "which_sheet": "--sheet NAME",
    "no_goods_column": "--map HEADING=FIELD, or by letter, --map @B=FIELD",
    "which_price": _PRICE,
    "whose_total": _PRICE,
    "which_variant": "--map HEADING=color_size, =size_color, =color, =size or =ignore",
    "two_columns": _KEEP_ONE,
    "goods_disagree": _KEEP_ONE,
    "hidden_rows": "--hidden-rows include, or skip",
    "blank_references": "--blank-references above, or none",
}

output_file = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def _pairs(_: click.Context, option: click.Parameter, given: Iterable[str]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter(f"write it as {option.metavar}")
    # A heading may hold "=", and so may a value, but a field's name never does.
    split = str.rpartition if option.name == "mapped" else str.partition
    return {name.strip(): value.strip() for name, _, value in (split(p, "=") for p in given)}


@click.command("import")
@click.argument("file", type=click.File("rb"))
@cli.as_option
@click.option("--dry-run", is_flag=True, help="Show the rows as they would be stored; store none.")
@click.option(
    "--map",
    "mapped",
    multiple=True,
    metavar="HEADING=FIELD",
    callback=_pairs,
    help=f"What a column means: {', '.join(FILLS)}. @B names column B.",
)
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="FIELD=VALUE",
    callback=_pairs,
    help=f"One value for a column that the file lacks: {', '.join(GIVEN_FIELDS)}.",
)
@click.option("--sheet", default="", metavar="NAME", help="The sheet, if several could be meant.")
@click.option(
    "--blank-references",
    type=click.Choice(BLANK_REFERENCES),
    help="Whether a blank reference among filled ones is that of the row above.",
)
@click.option("--hidden-rows", type=click.Choice(HIDDEN_ROWS), help="What to do with hidden rows.")
@click.option("--skip-invalid", is_flag=True, help="Leave out rows with errors; import the rest.")
@click.option(
    "--save-invalid", type=output_file, metavar="FILE.xlsx", help="Save the rows with errors."
)
@click.option(
    "--again",
    is_flag=True,
    help="Also import rows that match only a canceled or failed task, "
    "and rows that only resemble a task, such as a repeat that has no reference.",
)
@cli.project_option
def import_(
    file: BinaryIO,
    username: str,
    dry_run: bool,
    mapped: dict[str, str],
    values: dict[str, str],
    sheet: str,
    blank_references: str | None,
    hidden_rows: str | None,
    skip_invalid: bool,
    save_invalid: Path | None,
    again: bool,
    project: str,
) -> None:
    """Import an .xlsx, CSV or TSV file as drafts. With FILE -, read standard input."""
    fence = cli.deployer(project, username)
    fence.require(Role.CLERK)
    source = str(getattr(file, "name", ""))
    if save_invalid and (save_invalid.suffix.lower() != ".xlsx" or save_invalid.exists()):
        raise click.BadParameter("name a new .xlsx file", param_hint="--save-invalid")
    mapped = {
        name: "goods" if to in ("goods_id", "goods_url") else to for name, to in mapped.items()
    }
    choices = Choices(sheet, mapped, values, blank_references or "", hidden_rows or "", again)
    plan = planning.plan(fence.project_id, file.read(limits.FILE_BYTES + 1), choices, _progress)

    _describe(plan)
    if save_invalid and plan.invalid:
        _save(save_invalid, [handouts.invalid_rows(plan, ("row", "problem"), _explain)])
    if plan.invalid and not (plan.questions or skip_invalid):
        _say("Mend these rows, or leave them out with --skip-invalid.", err=True)
    imports.require_ready(plan, skip_invalid)
    if dry_run:
        outcome = imports.foresee(fence.project_id, plan)
        for row in outcome.new:
            _say(f"Row {row.row}: {' | '.join(row.draft.as_typed().values())}")
        _summarize("Would import", plan, outcome)
    else:
        replay = imports.replay_of(fence, str(uuid.uuid4()), "")
        name = uploads.file_name(source)
        _, outcome = imports.run(fence, replay, name, plan, skip_invalid=skip_invalid)
        _summarize("Imported", plan, outcome)


@click.command()
@click.argument("file", type=output_file, default="-")
@click.option(
    "--format",
    "format_",
    type=click.Choice(exporting.FORMATS),
    help="For standard output, where the default is csv. A FILE's ending says its format.",
)
@click.option("--keyword", default="", help="Only tasks that this search finds.")
@click.option("--status", default="", help="Only tasks in this state, such as DRAFT.")
@click.option("--created-from", "--from", default="", metavar="DATE", help="The first day.")
@click.option("--created-to", "--to", default="", metavar="DATE", help="The last day.")
@cli.project_option
def export(file: Path, format_: str | None, project: str, **filters: str) -> None:
    """Export tasks to FILE (.csv or .xlsx), or as CSV to standard output."""
    project_id, wanted = cli.deployer(project).project_id, listing.parse_filter(filters)
    if str(file) == "-":
        sys.stdout.buffer.writelines(exporting.export(project_id, wanted, format_ or "csv"))
        sys.stdout.buffer.flush()
        return
    endings = [format_] if format_ else exporting.FORMATS
    if (ending := file.suffix.lower().lstrip(".")) not in endings:
        raise click.BadParameter(f"it must end in .{' or .'.join(endings)}", param_hint="FILE")
    _save(file, exporting.as_file(project_id, wanted, ending))


def _save(path: Path, pieces: Iterable[bytes]) -> None:
    try:
        with files.whole_or_absent(path) as draft, draft.open("wb") as output:
            output.writelines(pieces)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from None


def _progress(numbers: Collection[int]) -> Iterator[int]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        numbers, label="Checking rows", file=sys.stderr, hidden=hidden, update_min_steps=50
    ) as bar:
        yield from bar


def _describe(plan: Plan) -> None:
    sheet, layout = plan.sheet, plan.layout
    source = f"Sheet {sheet.name}" if sheet.name else f"Text in {sheet.encoding}"
    header = f"headings in row {layout.header}" if layout.header else "no headings"
    _say(f"{source}, {header}{', columns as last time' * layout.remembered}:", err=True)
    for column in layout.columns:
        _say(
            f"  {column.name} → {'?' if column.meaning in UNSETTLED else column.meaning}", err=True
        )
    if plan.passed_over and not plan.questions:
        _say(f"Not purchases, and passed over: rows {planning.listed(plan.passed_over)}", err=True)
    for question in plan.questions:
        how = _HOW_TO_ANSWER.get(question.code)
        _say(_explain(question) + (f" Use {how}." if how else ""), err=True)
    for row in plan.invalid if not plan.questions else ():
        for problem in row.problems:
            value = problem.facts.get("value", "")
            found = f" Found: {value}" if value and value not in _explain(problem) else ""
            _say(f"Row {row.number}: {_explain(problem)}{found}", err=True)


def _summarize(verb: str, plan: Plan, outcome: Outcome) -> None:
    for skip in outcome.skips:
        _say(f"Row {skip.row} skipped: {_explain(skip.reason)}")
    if any(skip.is_optional for skip in outcome.skips):
        _say("--again imports rows whose task was canceled or failed, or that only resemble one.")
    _say(
        f"{verb} {len(outcome.new)} drafts with caps of ¥{money.show(outcome.total_price_cap)} "
        f"in all; {preview.count_unready(outcome)} incomplete or over a limit, "
        f"{len(outcome.skips)} skipped as duplicates, {len(plan.invalid)} left out with errors."
    )


def _explain(problem: Problem) -> str:
    words = wording.explain(problem)
    return f"{problem.field}: {words}" if problem.field else words


def _say(line: str, err: bool = False) -> None:
    """A file's text must not drive the terminal."""
    click.echo("".join(each if each.isprintable() else " " for each in line), err=err)
