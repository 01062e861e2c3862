"""What an importing command says about a file."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator

import click

from blueprints import wording
from models import money
from models.errors import Problem
from models.imports import kinds, planning, preview, row_statuses
from models.imports.effects import Report
from models.imports.kind import Row
from models.imports.planning import Plan
from models.sheets import decoding

_PRICE = "--map HEADING=unit_price_cap, =total_price_cap or =ignore"
_KEEP_ONE = "--map HEADING=ignore, or by letter, --map @B=ignore"
_ADDRESS = "--map HEADING=ship_to or =ignore"
_VARIANT = "--map HEADING=color_size, =size_color, =color, =size, =sold_variant or =ignore"
_HOW_TO_ANSWER = {
    "which_sheet": "--sheet NAME",
    "which_encoding": f"--encoding with one of {', '.join(decoding.ENCODINGS)}",
    "no_rows": "--sheet NAME or --header-row N",
    "rows_above_header": "--header-row N, or 0 if there are no headings",
    "no_needed_column": "--map HEADING=FIELD, or by letter, --map @B=FIELD",
    **dict.fromkeys(("which_price", "whose_total"), _PRICE),
    **dict.fromkeys(("which_variant", "looks_like_variant"), _VARIANT),
    **dict.fromkeys(("whose_link", "looks_like_goods"), "--map HEADING=goods or =ignore"),
    **dict.fromkeys(("looks_like_name", "looks_like_phone", "looks_like_address"), _ADDRESS),
    **dict.fromkeys(("two_columns", "goods_disagree"), _KEEP_ONE),
    "looks_like_quantity": "--map HEADING=quantity or =ignore",
    "looks_like_reference": "--map HEADING=reference or =ignore",
    "looks_like_status": "--map HEADING=sale_status, =after_sales_status or =ignore",
    "hidden_column": "--map HEADING=FIELD or =ignore",
    "which_status": "--status VALUE=%s",
    "blank_status": "--status =%s",
    "hidden_rows": "--hidden-rows include, or skip",
    "blank_references": "--blank-references above, or none",
}
_SKIPPED = ("known", "differs", "filled")
_QUIET = ("new", "incomplete", preview.ERROR, preview.PASSED_OVER)  # Said once, not row by row.


def progress(rows: Collection[Row]) -> Iterator[Row]:
    if not sys.stderr.isatty():
        yield from rows
        return
    with click.progressbar(
        rows, label="Checking rows", file=sys.stderr, update_min_steps=50
    ) as bar:
        yield from bar


def describe(plan: Plan) -> None:
    layout = plan.layout
    source = f"Text in {plan.book.encoding}" if plan.book.encoding else f"Sheet {plan.sheet.name}"
    header = f"headings in row {layout.header}" if layout.header else "no headings"
    as_before = ", columns as last time" * layout.remembered
    say(f"{source}, read as {plan.kind.name}, {header}{as_before}:", err=True)
    for column in layout.columns:
        say(f"  {column.name} → {'?' if column.is_open else column.meaning}", err=True)
    for status in plan.statuses[: row_statuses.MOST_SHOWN]:
        say(f"  Status “{status.value}” → {status.action or '?'}", err=True)
    if plan.passed_over and not plan.questions:
        say(f"Totals or notes, passed over: rows {planning.listed(plan.passed_over)}", err=True)
    actions = "|".join(plan.kind.statuses.actions if plan.kind.statuses else ())
    for question in plan.questions:
        how = _HOW_TO_ANSWER.get(question.code, "").replace("%s", actions)
        say(explain(question) + f" Use {how}." * bool(how), err=True)
    for row in plan.invalid if not plan.questions else ():
        for problem in row.problems:
            value = problem.facts.get("value", "")
            found = f" Found: {value}" if value and value not in explain(problem) else ""
            say(f"Row {row.number}: {explain(problem)}{found}", err=True)


def summarize(plan: Plan, report: Report, dry_run: bool) -> None:
    effects, kind = preview.effects(plan, report), plan.kind
    values = {row.number: row.value for row in plan.valid}
    for effect in sorted(effects, key=lambda effect: effect.row):
        if effect.name not in _QUIET:
            reasons = " ".join(map(explain, effect.reasons))
            what = "skipped" if effect.name in _SKIPPED else _named(effect.name)
            say(f"Row {effect.row} {what}{': ' * bool(reasons)}{reasons}")
        elif dry_run and effect.row in values:
            shown = kind.show(effect.value or values[effect.row])
            say(f"Row {effect.row}: {' | '.join(filter(None, map(shown.get, kind.shown)))}")
    counts = Counter(effect.name for effect in effects)
    verb = "Would import" if dry_run else "Imported"
    parts = []
    if kind.name in kinds.TO_BUY:
        if any(effect.may_repeat for effect in effects if effect.task_id):
            say("--again buys again rows whose task was canceled or failed, or with no reference.")
        if report.unknown_products:
            say("Some products have no source yet. Give each one at /products.")
        verb += (
            f" {report.drafts} drafts with caps of ¥{money.show(report.total_price_cap)} in all;"
        )
        known = sum(counts.pop(name, 0) for name in _SKIPPED)
        parts = [
            f"{counts.pop('incomplete', 0)} incomplete or over a limit",
            f"{known} skipped as duplicates",
        ]
        del counts["new"]
    else:
        verb += ":"
    errors = counts.pop(preview.ERROR, 0)
    del counts[preview.PASSED_OVER]
    parts += [f"{count} {_named(name)}" for name, count in counts.items()]
    say(f"{verb} {', '.join([*parts, f'{errors} left out with errors'])}.")


def explain(problem: Problem) -> str:
    words = wording.explain(problem)
    return f"{problem.field}: {words}" if problem.field else words


def say(line: str, err: bool = False) -> None:
    """A file's text must not drive the terminal."""
    if not line.isprintable():
        line = "".join(each if each.isprintable() else " " for each in line)
    click.echo(line, err=err)


def _named(effect: str) -> str:
    return wording.label(f"effect.{effect}").lower()
