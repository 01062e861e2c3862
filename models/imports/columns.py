"""Finding the header, and what each column means."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from models import database
from models.access.writing import Write, digest, to_json
from models.errors import Invalid, Problem
from models.imports import headings
from models.imports.headings import FILLS, IGNORE, UNSETTLED
from models.reports.headings import as_names
from models.sheets import limits
from models.sheets.output import column_letter
from models.sheets.sheet import Sheet, cell_at
from models.tasks import goods

_GOODS = re.compile(goods.DOMAIN + "|^[0-9]{12,}$")
_NUMBER = re.compile(r"^[0-9.]+$")


@dataclass
class Column:
    index: int
    heading: str
    example: str
    meaning: str  # A key of FILLS, or while the user has not said, of UNSETTLED.

    @property
    def letter(self) -> str:
        return column_letter(self.index)

    @property
    def name(self) -> str:
        return f"{self.letter} ({self.heading})" if self.heading else self.letter

    @property
    def fills(self) -> tuple[str, ...]:
        return FILLS.get(self.meaning, ())


@dataclass
class Layout:
    header: int  # The header's row number, or 0 if the sheet has none.
    columns: list[Column]
    remembered: bool = False

    def filling(self, field: str) -> list[Column]:
        return [column for column in self.columns if field in column.fills]

    def lacks(self, field: str) -> bool:
        """No column gives the field, and none that is still being asked about might."""
        asked = any(field in UNSETTLED.get(column.meaning, ()) for column in self.columns)
        return not (asked or self.filling(field))

    @property
    def is_priced_per_unit(self) -> bool:
        return any(column.meaning == headings.UNIT_CAP for column in self.columns)

    @property
    def is_our_export(self) -> bool:
        return {"task_id", "version", "reference"} <= {column.heading for column in self.columns}


def find(project_id: int, sheet: Sheet, chosen: Mapping[str, str]) -> Layout:
    """The user's word comes first, then the last import with these headings, then our list."""
    header = _header(sheet, chosen)
    names = as_names(sheet.rows.get(header, []))
    body = [cells for number, cells in sheet.rows.items() if number > header]
    if not body:
        raise Invalid("no_rows")
    layout = Layout(header, [])
    for index in range(max(map(len, [names, *body]))):
        heading = " ".join(cell_at(names, index)[:100].split())
        example = next(filter(None, (cell_at(cells, index) for cells in body)), "")
        if heading or example:
            layout.columns.append(Column(index, heading, example[:80], headings.meaning(heading)))
    _recall(project_id, layout)
    for name, meaning in chosen.items():
        for column in _named(layout, name):
            column.meaning = _checked(meaning)
    for column in layout.columns:
        # With a cap at hand, 单价 is one more extra column.
        wanted = UNSETTLED.get(column.meaning, ())
        if wanted and (not column.example or all(map(layout.filling, wanted))):
            column.meaning = IGNORE
    return layout


def questions(layout: Layout, body: Mapping[int, list[str]]) -> Iterator[Problem]:
    """What the user must settle about the columns before anything is imported."""
    if not (layout.filling("title") or layout.filling("goods")):
        yield Problem("no_goods_column")
    for column in layout.columns:
        if column.meaning in UNSETTLED:
            yield Problem(column.meaning, {"column": column.name})
    for field in FILLS:
        rivals = layout.filling(field)
        if len(rivals) < 2 or field == "ship_to":
            continue
        names = ", ".join(column.name for column in rivals)
        if field != "goods":
            yield Problem("two_columns", {"columns": names, "fields": [field]})
        elif row := next((n for n, cells in body.items() if _disagree(rivals, cells)), None):
            yield Problem("goods_disagree", {"columns": names, "row": row})


def remember(tx: Write, layout: Layout) -> None:
    key, columns = _memory(layout)
    if columns:
        database.execute(
            """INSERT INTO import_layout VALUES (?, ?, ?) ON CONFLICT (project_id, headings)
               DO UPDATE SET meanings = excluded.meanings""",
            tx.project_id,
            key,
            to_json([None if _was_not_asked(column) else column.meaning for column in columns]),
        )


def _was_not_asked(column: Column) -> bool:
    """An empty 单价 is ignored without a question, which is no answer for next time."""
    unclear = headings.meaning(column.heading) in UNSETTLED
    return unclear and column.meaning == IGNORE and not column.example


def _recall(project_id: int, layout: Layout) -> None:
    key, columns = _memory(layout)
    sql = "SELECT meanings FROM import_layout WHERE project_id = ? AND headings = ?"
    if stored := database.value(sql, project_id, key):
        for column, meaning in zip(columns, json.loads(stored), strict=True):
            if meaning and meaning != column.meaning:
                column.meaning, layout.remembered = meaning, True


def _memory(layout: Layout) -> tuple[str, list[Column]]:
    """The headed columns in an order, and under a key, that their places do not change."""
    headed = (column for column in layout.columns if column.heading)
    columns = sorted(headed, key=lambda column: headings.plain(column.heading))
    return digest([headings.plain(column.heading) for column in columns]), columns


def _header(sheet: Sheet, mapped: Collection[str]) -> int:
    top: dict[int, list[str]] = {}
    for number, cells in islice(sheet.rows.items(), limits.TOP_ROWS):
        # Whatever is above the header is passed over, so it must not be a purchase.
        if len(_filled(cells)) > 2 and _has(_GOODS, cells) and not headings.score(cells, mapped):
            break
        top[number] = cells
    scores = {number: headings.score(cells, mapped) for number, cells in top.items()}
    if best := max(scores.values(), default=0):
        first = next(number for number, score in scores.items() if 2 * score > best)
        # Of two tiers of headings, the lower is the more exact.
        return first + 1 if scores.get(first + 1, 0) >= max(scores[first], 2) else first
    # No heading is known. A row with a number or a link in it is not made of headings.
    widest = max(top, key=lambda number: len(_filled(top[number])), default=0)
    cells = top.get(widest, [])
    return 0 if _has(_NUMBER, cells) or _has(_GOODS, cells) else widest


def _has(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return any(pattern.search(cell[:500].strip()) for cell in cells)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _named(layout: Layout, name: str) -> list[Column]:
    by_letter = [column for column in layout.columns if name.upper() == f"@{column.letter}"]
    wanted = headings.plain(name)
    by_heading = [c for c in layout.columns if c.heading and headings.plain(c.heading) == wanted]
    if not (by_letter or by_heading):
        names = ", ".join(column.name for column in layout.columns)
        raise Invalid("no_such_column", name=name, columns=names)
    return by_letter or by_heading


def _checked(meaning: str) -> str:
    if meaning not in FILLS:
        raise Invalid("no_such_meaning", name=meaning, meanings=", ".join(FILLS))
    return meaning


def _disagree(rivals: list[Column], cells: list[str]) -> bool:
    """In a seller's own export, 商品ID is their listing and only the link is the supplier's."""
    typed = {cell_at(cells, column.index) for column in rivals} - {""}
    try:
        return len(typed) > 1 and len(set(map(goods.parse, typed))) > 1
    except Invalid:
        return True
