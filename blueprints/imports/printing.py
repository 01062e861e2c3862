"""What an importing command says about a file."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator

import click

from blueprints import wording
from models import money
from models.errors import Problem
from models.imports import planning, preview, statuses
from models.imports.effects import Report
from models.imports.plan import Plan
from models.imports.rows import Row
from models.sheets import decoding

_KEEP_ONE = "--map HEADING=ignore, or by letter, --map @B=ignore"
_HOW_TO_ANSWER = {
    "which_sheet": "--sheet NAME",
    "which_encoding": f"--encoding with one of {', '.join(decoding.ENCODINGS)}",
    "no_rows": "--sheet NAME or --header-row N",
    "rows_above_header": "--header-row N, or 0 if there are no headings",
    "no_needed_column": "--map HEADING=FIELD, or by letter, --map @B=FIELD",
    **dict.fromkeys(("two_columns", "goods_disagree"), _KEEP_ONE),
    "which_price": "--map HEADING=unit_price_cap, =total_price_cap or =ignore",
    "whose_amount": "--map HEADING=line_amount or =order_amount",
    "which_store": "--store NAME",
    "which_split": "--split 'VARIANT=COLOUR|SIZE'",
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
    known = f" from {layout.profile.name}" if layout.profile.name else ""
    as_before = ", columns as last time" * layout.remembered
    say(f"{source}, read as {plan.kind.name}{known}, {header}{as_before}:", err=True)
    for column in layout.columns:
        meaning = column.meaning * (not column.is_open) + "?" * bool(column.question)
        say(f"  {column.name} → {meaning}", err=True)
    for status in plan.statuses[: statuses.MOST_SHOWN]:
        say(f"  Status “{status.name}” → {status.action or '?'}", err=True)
    if plan.stores.question:
        names = (each.name or f"#{number}" for number, each in plan.stores.every.items())
        say(f"  Your stores: {', '.join(names)}", err=True)
    elif len(plan.stores.every) > 1 or plan.stores.new:
        for given in plan.stores.used[: statuses.MOST_SHOWN]:
            is_new = given in plan.stores.new
            say(f"  Store: {plan.stores.name(given) or 'the first'}{' (new)' * is_new}", err=True)
    passed = sorted([*plan.passed_over, *(row.number for row in plan.rows if row.skipped)])
    if passed and not plan.questions:
        say(f"Totals or notes, passed over: rows {planning.listed(passed)}", err=True)
    for notice in plan.notices:
        say(explain(notice), err=True)
    for question in plan.questions:
        usual = "--map HEADING=FIELD or =ignore" * ("column" in question.facts)
        how = _HOW_TO_ANSWER.get(question.code, usual).replace("%s", "|".join(plan.kind.actions))
        say(explain(question) + f" Use {how}." * bool(how), err=True)
    for proposal in plan.proposals:
        say(f"{explain(proposal)} Proposed: {proposal.facts['meaning']}.", err=True)
    if plan.proposals:
        say("Use --accept to take what is proposed, or --map HEADING=FIELD or =ignore.", err=True)
    for row in plan.invalid if not (plan.questions or plan.proposals) else ():
        for problem in row.problems:
            value = problem.facts.get("value", "")
            found = f" Found: {value}" if value and value not in explain(problem) else ""
            say(f"Row {row.number}: {explain(problem)}{found}", err=True)


def summarize(plan: Plan, report: Report, dry_run: bool) -> None:
    effects, kind = preview.effects(plan, report), plan.kind
    rows = {row.number: row for row in plan.valid}
    for effect in sorted(effects, key=lambda effect: effect.row):
        if effect.name not in _QUIET:
            reasons = " ".join(map(explain, effect.reasons))
            what = "skipped" if effect.name in _SKIPPED else _named(effect.name)
            say(f"Row {effect.row} {what}{': ' * bool(reasons)}{reasons}")
        elif dry_run and effect.row in rows:
            shown = preview.shown(kind, rows[effect.row], effect)
            say(f"Row {effect.row}: {' | '.join(filter(None, map(shown.get, kind.shown)))}")
    counts = Counter(effect.name for effect in effects)
    verb = "Would import" if dry_run else "Imported"
    parts = []
    if kind.makes_drafts:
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
