"""`buygate import`."""

import sys
import uuid
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import click

from blueprints import cli, wording
from models import money
from models.access.actors import Role
from models.errors import Problem
from models.imports import downloads, imports, planning, preview, uploads
from models.imports.choices import BLANK_REFERENCES, GIVEN_FIELDS, HIDDEN_ROWS, Choices
from models.imports.headings import FILLS, UNSETTLED
from models.imports.outcome import Outcome
from models.imports.planning import Plan
from models.sheets import limits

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
    "--save-invalid", type=cli.output_file, metavar="FILE.xlsx", help="Save the rows with errors."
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
    actor = cli.deployer(project, username)
    actor.require(Role.CLERK)
    source = str(getattr(file, "name", ""))
    if save_invalid and (save_invalid.suffix.lower() != ".xlsx" or save_invalid.exists()):
        raise click.BadParameter("name a new .xlsx file", param_hint="--save-invalid")
    mapped = {
        name: "goods" if to in ("goods_id", "goods_url") else to for name, to in mapped.items()
    }
    choices = Choices(sheet, mapped, values, blank_references or "", hidden_rows or "", again)
    plan = planning.plan(actor.project_id, file.read(limits.FILE_BYTES + 1), choices, _progress)

    _describe(plan)
    if save_invalid and plan.invalid:
        cli.save(save_invalid, [downloads.invalid_rows(plan, ("row", "problem"), _explain)])
    if plan.invalid and not (plan.questions or skip_invalid):
        _say("Mend these rows, or leave them out with --skip-invalid.", err=True)
    imports.require_ready(plan, skip_invalid)
    if dry_run:
        outcome = imports.expected_outcome(actor.project_id, plan)
        for row in outcome.new:
            _say(f"Row {row.row}: {' | '.join(row.draft.as_typed().values())}")
        _summarize("Would import", plan, outcome)
    else:
        replay = imports.replay_of(str(uuid.uuid4()), "")
        name = uploads.file_name(source)
        _, outcome = imports.run(actor, replay, name, plan, skip_invalid=skip_invalid)
        _summarize("Imported", plan, outcome)


def _progress(numbers: Collection[int]) -> Iterator[int]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        numbers, label="Checking rows", file=sys.stderr, hidden=hidden, update_min_steps=50
    ) as bar:
        yield from bar


def _describe(plan: Plan) -> None:
    sheet, layout = plan.sheet, plan.layout
    source = f"Sheet {sheet.name}" if sheet.name else f"Text in {plan.book.encoding}"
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
    skips = imports.skips(outcome)
    for skip in skips:
        _say(f"Row {skip.row} skipped: {_explain(skip.why) if skip.why else skip.kind}")
    if any(skip.may_repeat for skip in skips):
        _say("--again imports rows whose task was canceled or failed, or that only resemble one.")
    _say(
        f"{verb} {len(outcome.new)} drafts with caps of ¥{money.show(outcome.total_price_cap)} "
        f"in all; {preview.count_unready(outcome)} incomplete or over a limit, "
        f"{len(skips)} skipped as duplicates, {len(plan.invalid)} left out with errors."
    )


def _explain(problem: Problem) -> str:
    words = wording.explain(problem)
    return f"{problem.field}: {words}" if problem.field else words


def _say(line: str, err: bool = False) -> None:
    """A file's text must not drive the terminal."""
    click.echo("".join(each if each.isprintable() else " " for each in line), err=err)
