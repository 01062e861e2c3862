"""Finding the table: its sheet, and the row of its headings."""

from collections.abc import Container, Iterable
from itertools import islice
from typing import NamedTuple

from models.errors import Invalid
from models.imports import headings, looks
from models.imports.kind import Kind
from models.sheets import limits
from models.sheets.sheet import Book, Sheet, cell_at

_ROWS_BELOW = 8


class Fit(NamedTuple):
    """How well a row explains those under it."""

    row: int = 0
    known: int = 0  # Its cells that are known headings.
    labels: int = 0  # Its words that have anything under them.
    over_values: tuple[int, ...] = ()  # The columns in which a word has numbers or links under it.

    @property
    def score(self) -> int:
        return 3 * (self.known + len(self.over_values)) + self.labels


def known_headings(kinds: Iterable[Kind], mapped: Iterable[str]) -> set[str]:
    return {*map(headings.plain, mapped), *(each for kind in kinds for each in kind.by_heading)} - {
        ""
    }


def sheets(book: Book, name: str, known: Container[str]) -> list[Sheet]:
    """The sheet that is named, or else all those that look most like a list."""
    if name or len(book.sheets) == 1:
        if named := [sheet for sheet in book.sheets if name in ("", sheet.name)]:
            return named
        names = ", ".join(sheet.name for sheet in book.sheets)
        raise Invalid("no_such_sheet", name=name, sheets=names)

    def rank(sheet: Sheet) -> tuple[bool, ...]:
        fit = header(sheet, known)
        has_rows = any(number > fit.row for number in sheet.rows)
        return has_rows and fit.known > 1, bool(fit.over_values), has_rows, bool(sheet.rows)

    ranks = [rank(sheet) for sheet in book.sheets]
    return [sheet for sheet, own in zip(book.sheets, ranks, strict=True) if own == max(ranks)]


def header(sheet: Sheet, known: Container[str]) -> Fit:
    """Row 0 if no row can be one of headings."""
    top = list(islice(sheet.rows.items(), limits.TOP_ROWS + _ROWS_BELOW))
    fits: list[Fit] = []
    for place, (number, cells) in enumerate(top[: limits.TOP_ROWS]):
        below = [later for _, later in top[place + 1 : place + 1 + _ROWS_BELOW]]
        fits.append(fit := _fit(number, cells, below, known))
        # Headings that come after a whole table repeat its own, or belong to another.
        if fit.known > 2 and fit.over_values and fit.score >= max(each.score for each in fits):
            break
    best = max([Fit(), *fits], key=lambda fit: fit.score)
    lower = [cell for cell in sheet.rows.get(best.row + 1, []) if cell.strip()]
    is_tier = best.row and 2 * count_known(lower, known) > max(len(lower), 2)
    return best._replace(row=best.row + 1) if is_tier else best


def names(sheet: Sheet, row: int, known: Container[str]) -> list[str]:
    """Of two tiers of headings, the lower is the more exact, and the upper fills its gaps."""
    own, above = sheet.rows.get(row, []), sheet.rows.get(row - 1, [])
    if count_known(above, known) < 2 or any(map(looks.is_value, above)):
        return own
    width = max(len(own), len(above))
    return [cell_at(own, index) or cell_at(above, index) for index in range(width)]


def rows_above(sheet: Sheet, fit: Fit, known: Container[str]) -> list[int]:
    """What is above the header is not read, so it must not be like the rows below."""
    return [
        number
        for number, cells in islice(sheet.rows.items(), limits.TOP_ROWS)
        if number < fit.row
        and fit.over_values
        and all(looks.is_value(cell_at(cells, index)) for index in fit.over_values)
        and 2 * sum(map(bool, cells)) > fit.labels
        and not count_known(cells, known)
    ]


def count_known(cells: list[str], known: Container[str]) -> int:
    return sum(heading in known for heading in set(map(headings.plain, set(cells))))


def _fit(number: int, cells: list[str], below: list[list[str]], known: Container[str]) -> Fit:
    filled = {index: cell for index, cell in enumerate(cells) if cell.strip()}
    words = {index: cell for index, cell in filled.items() if not looks.is_value(cell)}
    count = count_known(list(words.values()), known)
    # In a line such as 电话 | 13800138000, the values are beside their labels and not below.
    if len(words) < len(filled) and count <= 2 * (len(filled) - len(words)):
        return Fit()
    under = {index: [cell for row in below if (cell := cell_at(row, index))] for index in words}
    over_values = tuple(
        index
        for index, found in under.items()
        if found and looks.is_value(found[0]) and 2 * sum(map(looks.is_value, found)) > len(found)
    )
    return Fit(number, count, len({words[index] for index in words if under[index]}), over_values)
