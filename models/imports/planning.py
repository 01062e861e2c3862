"""From a file's cells, and what the user has said of them, to a plan."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from models.errors import Invalid, Problem, TooLarge
from models.imports import (
    checks,
    columns,
    continued,
    footers,
    kinds,
    layout,
    memory,
    reading,
    row_stores,
    splits,
    statuses,
    table,
)
from models.imports.choices import Choices
from models.imports.plan import Plan
from models.imports.rows import Reader, Row
from models.imports.uploads import Upload
from models.reports.headings import as_names
from models.sheets import files, limits
from models.sheets.sheet import Book, cell_at

Progress = Callable[[Collection[Row]], Iterable[Row]]


def plan(project_id: int, book: Book, choices: Choices, progress: Progress = iter) -> Plan:
    made = _find_table(project_id, book, choices)
    if bought := checks.own_order(project_id, made.layout):
        if not choices.kind:
            return _read(project_id, _as_orders(project_id, book, choices), progress)
        # No other question is worth answering about a file that belongs elsewhere.
        return replace(made, questions=[Problem("is_order_list", {"number": bought})])
    return _read(project_id, made, progress)


def of_upload(project_id: int, upload: Upload, choices: Choices | None = None) -> Plan:
    """With the choices that were last kept, unless others are given."""
    choices = choices or upload.choices
    return plan(project_id, files.unpack(upload.content, choices.encoding), choices)


def require_table(project_id: int, book: Book, choices: Choices) -> None:
    """Refuse a file that no answer could make fit to import, without reading all of it."""
    _find_table(project_id, book, choices)


def listed(numbers: Sequence[object]) -> str:
    return ", ".join(map(str, numbers[:10])) + "…" * (len(numbers) > 10)


def _as_orders(project_id: int, book: Book, choices: Choices) -> Plan:
    meanings = kinds.get("orders").meanings
    mapped = {name: meaning for name, meaning in choices.columns.items() if meaning in meanings}
    as_orders = replace(choices, kind="orders", columns=mapped, values={})
    return _find_table(project_id, book, as_orders)


def _find_table(project_id: int, book: Book, choices: Choices) -> Plan:
    possible = [choices.kind] if choices.kind else kinds.NAMES
    own_names = [meaning for name in possible for meaning in kinds.get(name).meanings]
    words = table.Words(possible, [*own_names, *choices.columns])
    sheet, *others = table.sheets(book, choices.sheet, words)
    if not others:
        sheet.require_whole()
    found = table.header(sheet, words)
    if sum(len(each.rows) for each in book.sheets) <= bool(found.known):
        raise Invalid("no_rows")
    header = found.row if choices.header_row is None else choices.header_row
    names = as_names(table.names(sheet, header, words))
    every = layout.columns_of(sheet, header, names)
    made = Plan(book, sheet, columns.find(project_id, sheet, header, every, choices), choices)
    if others:
        sheets = ", ".join(each.name for each in (sheet, *others))
        made.questions.append(Problem("which_sheet", {"sheets": sheets}))
    if book.guessed and "".join(names).isascii():  # Too little text for any detector.
        cells = (cell for cells in sheet.rows.values() for cell in cells if not cell.isascii())
        facts = {"encoding": book.encoding, "value": next(cells, "")[:40]}
        made.questions.append(Problem("which_encoding", facts))
    if choices.header_row is None and (above := table.rows_above(sheet, found, words)):
        made.questions.append(Problem("rows_above_header", {"rows": listed(above), "row": header}))
    return made


def _read(project_id: int, made: Plan, progress: Progress) -> Plan:
    every = _sort_rows(made)
    _continue_orders(made, every)
    every = [row for row in every if not row.skipped]
    made.questions += checks.goods_that_disagree(made.layout, made.rows)
    checks.flag_rounded_ids(made.layout, every)
    _settle_values(made, remembered := memory.answers(project_id))
    given, reader = _values_for_all(made), Reader(made.sheet, made.layout)
    for row in progress(every):
        row.typed.update(given)
        reader.fill(row)
    reading.of(made.kind).read(made, every)

    header = made.sheet.rows.get(made.layout.header, [])
    if repeats := checks.later_headers(made.layout, made.rows) - {*made.choices.brought_back}:
        made.rows = [row for row in made.rows if row.number not in repeats]
        made.passed_over = sorted([*made.passed_over, *repeats])
    if made.book.encoding and header:
        checks.refuse_overflowing(header, [row for row in made.rows if not row.skipped])
    made.notices += checks.unread_times(made.layout, made.valid)
    made.questions += columns.problems(made.layout)
    if made.kind.makes_drafts:
        made.stores = row_stores.settle(
            project_id, made.layout, made.valid, made.choices.store, remembered
        )
        made.questions += filter(None, [made.stores.question])
    if not (every or made.questions):
        made.questions.append(Problem("no_rows"))
    return made


def _sort_rows(made: Plan) -> list[Row]:
    """Rows that are left out are returned too, since the others may continue them."""
    choices, sheet, every = made.choices, made.sheet, []
    unwanted, wanted = set(choices.left_out), set(choices.brought_back)
    below = {number: cells for number, cells in sheet.rows.items() if number > made.layout.header}
    passed = footers.find(made.layout, sheet.rows.get(made.layout.header, []), below) - wanted
    made.passed_over = sorted(passed)
    rules = made.layout.profile.pass_over
    no_sale = [
        (c.index, rules[form]) for c in made.layout.columns for form in c.forms if form in rules
    ]
    for number, cells in below.items():
        if number in passed:
            continue
        every.append(row := Row(number, cells))
        for index, form in no_sale:
            if number not in wanted and re.fullmatch(form, cell_at(cells, index).strip()):
                row.skipped = Problem("no_item")
        if hidden := number in sheet.hidden_rows:
            made.hidden.append(number)
        is_out = number in unwanted or (hidden and choices.hidden_rows == "skip")
        (made.left_out if is_out else made.rows).append(row)
    if len(made.rows) > limits.ROWS:
        raise TooLarge("too_many_rows", limit=limits.ROWS)
    if made.hidden and not choices.hidden_rows:
        made.questions.append(Problem("hidden_rows", {"rows": listed(made.hidden)}))
    return every


def _continue_orders(made: Plan, every: list[Row]) -> None:
    continued.replace_dittos(made.layout, every)
    blank = continued.without_number(made.layout, [row for row in every if not row.skipped])
    answer = made.choices.blank_references or made.layout.profile.blank_references
    made.blank_references = [] if made.layout.profile.blank_references else blank
    if blank and not answer:
        made.questions.append(Problem("blank_references", {"rows": listed(blank)}))
    if blank and answer == "above":
        continued.number_as_above(made.layout, every, made.passed_over)
    continued.fill_blanks(made.layout, every)


def _settle_values(made: Plan, remembered: Mapping[str, str]) -> None:
    rows = [row for row in made.rows if not row.skipped]
    made.statuses = statuses.settle(made.layout, rows, made.choices.statuses, remembered)
    made.splits = splits.find(made.layout, made.choices.splits, remembered)
    made.questions += (s.question for s in made.statuses[: statuses.MOST_SHOWN] if not s.action)
    made.questions += (split.question for split in made.splits if not split.chosen)


def _values_for_all(made: Plan) -> dict[str, str]:
    values, rules = {}, made.kind.given
    for name, typed in made.choices.values.items():
        if name not in rules:
            raise Invalid("no_such_meaning", name=name, meanings=", ".join(rules))
        try:
            rules[name](typed)
        except Invalid as refusal:
            made.questions.append(refusal.as_problem(name))
            continue
        if made.layout.filling(name):
            made.questions.append(Problem("has_a_column", field=name))
        else:
            values[name] = typed
    made.sheet.spend(0, len(made.rows) * sum(map(len, values.values())))
    return values
