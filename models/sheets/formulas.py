"""The two kinds of formula whose saved result is not what the cell is for: links and pictures."""

import re
from collections.abc import Callable
from typing import NamedTuple

from models.sheets.sheet import Flawed, Place, Sheet, cell_at

_PART = r'"((?:[^"]|"")*+)"|(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})'
_JOINED = rf"\s*(?:{_PART})\s*(?:&\s*(?:{_PART})\s*)*+"
_LINK = rf"(?is)\s*HYPERLINK\((?P<target>{_JOINED})(?:[,;](?P<text>{_JOINED})|[,;].*)?\)\s*"


class Link(NamedTuple):
    target: str
    text: str


def is_picture(formula: str) -> bool:
    return bool(re.match(r"(?i)[@\s]*(?:_xlfn\.)?(?:DISPIMG|IMAGE)\(", formula))


def follow(sheet: Sheet, place: Place, formula: str, moved: Place = (0, 0)) -> None:
    """Give a cell the link that its formula makes."""

    def cell(at: Place) -> str:
        return cell_at(sheet.rows.get(at[0], []), at[1])

    inserted, shown = sheet.links.pop(place, None), cell(place)
    if not (shown and (found := link(formula, cell, moved))):
        return
    if inserted in (None, found.target):  # With two targets, neither is trusted.
        sheet.link(place, found.target)
    if isinstance(shown, Flawed):  # It has no saved result, and needs none.
        sheet.rows[place[0]][place[1]] = found.text


def link(
    formula: str, cell: Callable[[Place], str] = lambda _: "", moved: Place = (0, 0)
) -> Link | None:
    """What HYPERLINK leads to, if that is made of texts and the sheet's own cells joined by &.

    A formula that was filled down is stored once, so its references are `moved`.
    """
    if not (match := re.fullmatch(_LINK, formula)):
        return None

    def value(joined: str) -> str:
        parts = []
        for text, fixed_column, letters, fixed_row, digits in re.findall(f"(?i){_PART}", joined):
            if letters:
                row = int(digits) + (0 if fixed_row else moved[0])
                column = column_index(letters) + (0 if fixed_column else moved[1])
                found = cell((row, column)) if column >= 0 else ""
                if not found or isinstance(found, Flawed):
                    return ""
                parts.append(found)
            else:
                parts.append(text.replace('""', '"'))
        return "".join(parts)

    target = value(match["target"])
    return Link(target, value(match["text"] or "") or target) if target else None


def column_index(letters: str) -> int:
    """A is 0, and AA is 26."""
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1
