"""What a file says: the same for a preview, a dry run and the real thing."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from models.access.writing import digest
from models.errors import Invalid, Problem, TooLarge
from models.imports import checks, columns, continued, kinds, layout, row_statuses, rows, table
from models.imports.choices import Choices
from models.imports.kind import Kind, Row
from models.imports.layout import Layout
from models.imports.statuses import Status
from models.reports.headings import as_names
from models.sheets import limits
from models.sheets.sheet import Book, Sheet

Progress = Callable[[Collection[Row]], Iterable[Row]]


@dataclass
class Plan:
    book: Book
    sheet: Sheet
    layout: Layout
    choices: Choices
    rows: list[Row] = field(default_factory=list)
    left_out: list[Row] = field(default_factory=list)  # By the user.
    passed_over: list[int] = field(default_factory=list)  # Totals, repeated headers and the like.
    questions: list[Problem] = field(default_factory=list)  # Each one blocks the import.
    statuses: list[Status] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    blank_references: list[int] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        return self.layout.kind

    @property
    def valid(self) -> list[Row]:
        return [row for row in self.rows if row.value is not None]

    @property
    def invalid(self) -> list[Row]:
        return [row for row in self.rows if row.problems]

    @property
    def digest(self) -> str:
        """Changes if the rows are read in another way. A tick beside a row needs no second look."""
        choices = self.choices
        where = [self.book.encoding, self.sheet.name, self.layout.header, choices.hidden_rows]
        meanings = [self.kind.name, *(column.meaning for column in self.layout.columns)]
        statuses = {status.key: status.action for status in self.statuses}
        for_all = [choices.values, choices.blank_references, choices.again]
        return digest([where, meanings, statuses, for_all])


def plan(project_id: int, book: Book, choices: Choices, progress: Progress = iter) -> Plan:
    made = _find_table(project_id, book, choices)
    made.questions += columns.questions(made.layout)
    reader = rows.Reader(made.sheet, made.layout)
    every = _sort_rows(made, reader)
    _continue_orders(made, every)
    made.questions += checks.goods_that_disagree(made.layout, made.rows)
    checks.flag_rounded_ids(made.layout, every)
    made.statuses = row_statuses.settle(project_id, made.layout, made.rows, choices.statuses)
    shown = made.statuses[: row_statuses.MOST_SHOWN]
    made.questions += (row_statuses.question(status) for status in shown if not status.action)
    given, kind = _values_for_all(made), made.kind
    for row in progress(every):
        row.typed.update(given)
        reader.fill(row)
        try:
            value = kind.read(row)
        except Invalid as refusal:
            # A cell that could not be read is not blank as well.
            flawed = {problem.field for problem in row.problems}
            row.problems += (
                _with_value(problem, row)
                for problem in refusal.problems
                if not (problem.field in flawed or (flawed and problem.code == "nothing_named"))
            )
        else:
            row.value = None if row.problems else value
    header = made.sheet.rows.get(made.layout.header, [])
    if repeats := checks.later_headers(made.layout, header, made.rows):
        made.rows = [row for row in made.rows if row.number not in repeats]
        made.passed_over = sorted([*made.passed_over, *repeats])
    if book.encoding and header:
        checks.refuse_overflowing(header, made.rows)
    if not (every or made.questions):
        made.questions.append(Problem("no_rows"))
    # No other question is worth answering about a file that belongs elsewhere.
    made.questions = [*checks.own_orders(project_id, made.layout, made.rows)] or made.questions
    return made


def require_table(project_id: int, book: Book, choices: Choices) -> None:
    """Refuse a file that no answer could make fit to import, without reading all of it."""
    _find_table(project_id, book, choices)


def listed(numbers: Sequence[object]) -> str:
    return ", ".join(map(str, numbers[:10])) + "…" * (len(numbers) > 10)


def _find_table(project_id: int, book: Book, choices: Choices) -> Plan:
    known = table.known_headings(map(kinds.get, kinds.possible(choices.kind)), choices.columns)
    sheet, *others = table.sheets(book, choices.sheet, known)
    if not others:
        sheet.require_whole()
    found = table.header(sheet, known)
    if sum(len(each.rows) for each in book.sheets) <= bool(found.known):
        raise Invalid("no_rows")
    header = found.row if choices.header_row is None else choices.header_row
    names = as_names(table.names(sheet, header, known))
    every = layout.columns_of(sheet, header, names)
    made = Plan(book, sheet, columns.find(project_id, sheet, header, every, choices), choices)
    if others:
        sheets = ", ".join(each.name for each in (sheet, *others))
        made.questions.append(Problem("which_sheet", {"sheets": sheets}))
    if book.guessed and "".join(names).isascii():  # Too little text for any detector.
        cells = (cell for cells in sheet.rows.values() for cell in cells if not cell.isascii())
        facts = {"encoding": book.encoding, "value": next(cells, "")[:40]}
        made.questions.append(Problem("which_encoding", facts))
    if choices.header_row is None and (above := table.rows_above(sheet, found, known)):
        made.questions.append(Problem("rows_above_header", {"rows": listed(above), "row": header}))
    return made


def _sort_rows(made: Plan, reader: rows.Reader) -> list[Row]:
    """Rows that are left out are returned too, since the others may continue them."""
    every, unwanted = [], set(made.choices.left_out)
    below = {n: cells for n, cells in made.sheet.rows.items() if n > made.layout.header}
    body = {number: cells for number, cells in below.items() if reader.is_row(cells)}
    if reader.ends_in_sum(list(body.values())):
        body.popitem()
    made.passed_over = [number for number in below if number not in body]
    for number, cells in body.items():
        every.append(row := Row(number, cells))
        if hidden := number in made.sheet.hidden_rows:
            made.hidden.append(number)
        wanted = number not in unwanted and not (hidden and made.choices.hidden_rows == "skip")
        (made.rows if wanted else made.left_out).append(row)
    if len(made.rows) > limits.ROWS:
        raise TooLarge("too_many_rows", limit=limits.ROWS)
    if made.hidden and not made.choices.hidden_rows:
        made.questions.append(Problem("hidden_rows", {"rows": listed(made.hidden)}))
    return every


def _continue_orders(made: Plan, every: list[Row]) -> None:
    made.blank_references = blank = continued.without_number(made.layout, every)
    if blank and not made.choices.blank_references:
        made.questions.append(Problem("blank_references", {"rows": listed(blank)}))
    if blank and made.choices.blank_references == "above":
        continued.number_as_above(made.layout, every, made.passed_over)
    continued.fill_blanks(made.layout, every)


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


def _with_value(problem: Problem, row: Row) -> Problem:
    facts = {"value": row.typed.get(problem.field or "", "")[:60], **problem.facts}
    return Problem(problem.code, facts, problem.field)
