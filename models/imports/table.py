"""Finding the table: its sheet, and the row of its headings."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from models.errors import Invalid
from models.imports import headings, profiles
from models.sheets import limits
from models.sheets.sheet import Book, Sheet, cell_at

_ROWS_BELOW = 8
# A number, a date, a code or a link, which a heading never is.
_VALUE = re.compile(
    r"^\s*(?:[¥￥$#]?[0-9][0-9.,:/ -]*[件个双套只包条元]?|[A-Za-z-]{0,4}[0-9][0-9A-Za-z-]{7,})\s*$|://"
)


class Words:
    """The headings that a file of one of some kinds may have."""

    def __init__(self, kinds: Collection[str], others: Iterable[str]) -> None:
        self._kinds = kinds
        usual = (heading for kind in kinds for heading in profiles.usual(kind).entries)
        self._known = {*map(headings.simple, others), *usual} - {""}

    def count(self, cells: Iterable[str]) -> int:
        known = (self._known.intersection(headings.forms(cell)) for cell in set(cells))
        return len({min(forms) for forms in known if forms})

    def are_a_profiles(self, cells: list[str]) -> bool:
        return bool(profiles.recognize(cells, self._kinds).name)


class Fit(NamedTuple):
    """How well a row explains those under it."""

    row: int = 0
    known: int = 0  # Its cells that are known headings.
    labels: int = 0  # Its words that have anything under them.
    over_values: tuple[int, ...] = ()  # The columns in which a word has numbers or links under it.

    @property
    def score(self) -> int:
        return 3 * (self.known + len(self.over_values)) + self.labels


def sheets(book: Book, name: str, words: Words) -> list[Sheet]:
    """The sheet that is named, or else all those that look most like a list."""
    if name or len(book.sheets) == 1:
        if named := [sheet for sheet in book.sheets if name in ("", sheet.name)]:
            return named
        names = ", ".join(sheet.name for sheet in book.sheets)
        raise Invalid("no_such_sheet", name=name, sheets=names)

    def rank(sheet: Sheet) -> tuple[bool, ...]:
        fit = header(sheet, words)
        has_rows = any(number > fit.row for number in sheet.rows)
        is_export = has_rows and words.are_a_profiles(sheet.rows.get(fit.row, []))
        return (
            is_export,
            has_rows and fit.known > 1,
            bool(fit.over_values),
            has_rows,
            bool(sheet.rows),
        )

    ranks = [rank(sheet) for sheet in book.sheets]
    return [sheet for sheet, own in zip(book.sheets, ranks, strict=True) if own == max(ranks)]


def header(sheet: Sheet, words: Words) -> Fit:
    """Row 0 if no row can be one of headings."""
    top = list(islice(sheet.rows.items(), limits.TOP_ROWS + _ROWS_BELOW))
    fits: list[Fit] = []
    for place, (number, cells) in enumerate(top[: limits.TOP_ROWS]):
        below = [later for _, later in top[place + 1 : place + 1 + _ROWS_BELOW]]
        fits.append(fit := _fit(number, cells, below, words))
        if fit.row and words.are_a_profiles(cells):
            return fit._replace(known=max(fit.known, 2))
        # Headings that come after a whole table repeat its own, or belong to another.
        if fit.known > 2 and fit.over_values and fit.score >= max(each.score for each in fits):
            break
    best = max([Fit(), *fits], key=lambda fit: fit.score)
    lower = [cell for cell in sheet.rows.get(best.row + 1, []) if cell.strip()]
    is_tier = best.row and 2 * words.count(lower) > max(len(lower), 2)
    return best._replace(row=best.row + 1) if is_tier else best


def names(sheet: Sheet, row: int, words: Words) -> list[str]:
    """Of two tiers of headings, the lower is the more exact, and the upper fills its gaps."""
    own, above = sheet.rows.get(row, []), sheet.rows.get(row - 1, [])
    if words.count(above) < 2 or any(map(_is_value, above)):
        return own
    width = max(len(own), len(above))
    return [cell_at(own, index) or cell_at(above, index) for index in range(width)]


def rows_above(sheet: Sheet, fit: Fit, words: Words) -> list[int]:
    """What is above the header is not read, so it must not be like the rows below."""
    return [
        number
        for number, cells in islice(sheet.rows.items(), limits.TOP_ROWS)
        if number < fit.row
        and fit.over_values
        and all(_is_value(cell_at(cells, index)) for index in fit.over_values)
        and 2 * sum(map(bool, cells)) > fit.labels
        and not words.count(cells)
    ]


def _fit(number: int, cells: list[str], below: list[list[str]], words: Words) -> Fit:
    filled = {index: cell for index, cell in enumerate(cells) if cell.strip()}
    labels = {index: cell for index, cell in filled.items() if not _is_value(cell)}
    count = words.count(labels.values())
    # In a line such as 电话 | 13800138000, the values are beside their labels and not below.
    if len(labels) < len(filled) and count <= 2 * (len(filled) - len(labels)):
        return Fit()
    under = {index: [cell for row in below if (cell := cell_at(row, index))] for index in labels}
    over_values = tuple(
        index
        for index, found in under.items()
        if found and _is_value(found[0]) and 2 * sum(map(_is_value, found)) > len(found)
    )
    return Fit(number, count, len({labels[index] for index in labels if under[index]}), over_values)


def _is_value(cell: str) -> bool:
    return bool(_VALUE.search(cell[:500]))
