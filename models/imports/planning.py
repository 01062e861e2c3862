"""What a file would import: the same for a preview, a dry run and the real thing."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from models.access.writing import digest
from models.errors import Invalid, Problem, TooLarge
from models.imports import columns, headings
from models.imports.choices import GIVEN_FIELDS, Choices
from models.imports.columns import Layout
from models.imports.rows import Reader, Row
from models.sheets import files, limits
from models.sheets.sheet import EXACT_DIGITS, Book, Flawed, Sheet, cell_at
from models.tasks import fields, store

Progress = Callable[[Collection[int]], Iterable[int]]

_LONG_NUMBER = re.compile("[1-9][0-9]{15,}")
_ZEROS_BEYOND_CHANCE = 6
_SPLIT_AMOUNT = re.compile(r"(?m)^[¥￥]?[0-9]{1,3}\n[0-9]{3}(?:\.[0-9]{1,2})?元?$")


@dataclass
class Plan:
    book: Book
    sheet: Sheet
    layout: Layout
    choices: Choices
    rows: list[Row] = field(default_factory=list)
    questions: list[Problem] = field(default_factory=list)  # Each one blocks the import.
    passed_over: list[int] = field(default_factory=list)  # Totals, repeated headers and the like.
    hidden: list[int] = field(default_factory=list)
    blank_references: list[int] = field(default_factory=list)

    @property
    def invalid(self) -> list[Row]:
        return [row for row in self.rows if row.problems]

    @property
    def filled_fields(self) -> set[str]:
        from_columns = {name for column in self.layout.columns for name in column.fills}
        return from_columns | self.choices.values.keys()

    @property
    def digest(self) -> str:
        """Changes if what would be imported does."""
        return digest([self.choices.again, [row.draft for row in self.rows]])


def plan(project_id: int, content: bytes, choices: Choices, progress: Progress = iter) -> Plan:
    book = files.read(content)
    sheet, *others = _candidates(book, choices)
    sheet.require_whole()
    candidates = [each.name for each in (sheet, *others)]
    made = Plan(book, sheet, columns.find(project_id, sheet, choices.columns), choices)
    if len(candidates) > 1:
        made.questions.append(Problem("which_sheet", {"sheets": ", ".join(candidates)}))

    reader = Reader(sheet, made.layout, _values_for_all(made))
    body = _purchases(made, reader)
    made.questions += columns.questions(made.layout, body)
    _flag_rounded_ids(made.layout, body)
    for number in progress(body):
        row = reader.read(number, body[number])
        if reader.repeats_header(row):
            made.passed_over.append(number)
        else:
            made.rows.append(row)
    if made.rows and made.rows[-1].problems and reader.is_sum_of(made.rows[-1], made.rows):
        made.passed_over.append(made.rows.pop().number)
    made.passed_over.sort()
    if not (made.rows or made.questions or made.hidden):
        raise Invalid("no_rows")

    overflowing = _overflowing(made)
    _settle_blank_references(made, reader)
    for row in made.rows:
        if problem := overflowing.get(row.number):
            row.draft, row.problems = None, [problem]
    _require_within_limits(made.rows)
    return made


def _candidates(book: Book, choices: Choices) -> list[Sheet]:
    def fitness(sheet: Sheet) -> int:
        rows = list(sheet.rows.values())[: limits.TOP_ROWS]
        # A header with nothing under it does not count.
        best = max((headings.score(row, choices.columns) for row in rows[:-1]), default=0)
        return min(best, 2) + bool(rows)

    if not (choices.sheet and book.sheets[0].name):
        highest = max(map(fitness, book.sheets))
        return [sheet for sheet in book.sheets if fitness(sheet) == highest]
    if named := [sheet for sheet in book.sheets if sheet.name == choices.sheet]:
        return named
    names = ", ".join(sheet.name for sheet in book.sheets)
    raise Invalid("no_such_sheet", name=choices.sheet, sheets=names)


def listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + "…" * (len(numbers) > 10)


def _values_for_all(made: Plan) -> Mapping[str, str]:
    values = {}
    for name, typed in made.choices.values.items():
        if name not in GIVEN_FIELDS:
            raise Invalid("no_such_meaning", name=name, meanings=", ".join(GIVEN_FIELDS))
        try:
            fields.RULES[name](typed)
        except Invalid as refusal:
            made.questions.append(refusal.as_problem(name))
            continue
        if made.layout.filling(name):
            made.questions.append(Problem("has_a_column", field=name))
        else:
            values[name] = typed
    return values


def _purchases(made: Plan, reader: Reader) -> dict[int, list[str]]:
    body = {}
    for number, cells in made.sheet.rows.items():
        if number <= made.layout.header:
            continue
        if not reader.is_purchase(cells):
            made.passed_over.append(number)
            continue
        if number in made.sheet.hidden_rows:
            made.hidden.append(number)
            if made.choices.hidden_rows == "skip":
                continue
        body[number] = cells
    made.sheet.spend(0, len(body) * sum(map(len, made.choices.values.values())))
    if made.hidden and not made.choices.hidden_rows:
        made.questions.append(Problem("hidden_rows", {"rows": listed(made.hidden)}))
    return body


def _flag_rounded_ids(layout: Layout, body: Mapping[int, list[str]]) -> None:
    """Shown in full, a number that a spreadsheet has rounded has only zeros after 15 digits."""
    for column in () if layout.is_our_export else layout.filling("reference"):
        at = column.index
        long = [cells for cells in body.values() if _LONG_NUMBER.fullmatch(cell_at(cells, at))]
        ends = "".join(cells[at][EXACT_DIGITS:] for cells in long)
        if len(ends) >= _ZEROS_BEYOND_CHANCE and not ends.strip("0"):
            for cells in long:
                cells[at] = Flawed(cells[at], "rounded_by_spreadsheet")


def _require_within_limits(rows: list[Row]) -> None:
    if len(rows) > limits.ROWS:
        raise TooLarge("too_many_rows", limit=limits.ROWS)
    drafts = [row.draft for row in rows if row.draft]
    searchable = sum(len(store.search_text_of(draft)) for draft in drafts)
    if searchable > limits.SEARCHABLE_TEXT:
        raise TooLarge("too_much_to_index", length=searchable, limit=limits.SEARCHABLE_TEXT)
    stored = sum(len(value) for draft in drafts for value in draft if isinstance(value, str))
    if stored > limits.STORED_TEXT:
        raise TooLarge("too_much_content")


def _overflowing(made: Plan) -> dict[int, Problem]:
    """In a text file, an unquoted 1,299.00 pushes every later cell into the wrong column."""
    if not (made.book.encoding and made.layout.header):
        return {}
    headed = len(made.sheet.rows[made.layout.header])
    # Some programs end every row but the header with a delimiter.
    all_alike = len(made.rows) > 1 and len({len(row.cells) for row in made.rows}) == 1
    excused = all_alike and not all(_SPLIT_AMOUNT.search("\n".join(r.cells)) for r in made.rows)
    return {
        row.number: Problem("surplus_cells", {"cells": len(row.cells), "headings": headed})
        for row in made.rows
        if (surplus := row.cells[headed:]) and (any(map(str.strip, surplus)) or not excused)
    }


def _settle_blank_references(made: Plan, reader: Reader) -> None:
    """A blank may mean "as above", which is how a merged cell looks once saved as CSV."""
    if not (found := made.layout.filling("reference")) or made.layout.is_our_export:
        return
    index = found[0].index
    blank = [row.number for row in made.rows if not cell_at(row.cells, index)]
    if len(blank) in (0, len(made.rows)):
        return
    made.blank_references = blank
    if not made.choices.blank_references:
        made.questions.append(Problem("blank_references", {"rows": listed(blank)}))
    if made.choices.blank_references != "above":
        return
    # From the sheet, since the row above may be one that is hidden and left out.
    places = {row.number: place for place, row in enumerate(made.rows)}
    address = [column.index for column in made.layout.filling("ship_to")]
    passed_over, above = set(made.passed_over), list[str]()
    for number, cells in made.sheet.rows.items():
        if number <= made.layout.header or number in passed_over:
            above = []
        elif cell_at(cells, index):
            above = cells
        elif number in places:
            # An order's address is merged over its rows just as its number is.
            has_address = any(cell_at(cells, at) for at in address)
            for at in [index] if has_address else [index, *address]:
                cells += [""] * (at + 1 - len(cells))
                cells[at] = cell_at(above, at)
            made.rows[places[number]] = reader.read(number, cells)
