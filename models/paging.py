"""What every long list shares: cursors, pages and a range of days."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from models import clock
from models.errors import Malformed, Problem
from models.rules import Rule, parse_fields

LAST_ROW = 2**62
MOST_COUNTED = 1000  # A count stops here, so that it costs no more as a table grows.


class Row(Protocol):
    @property
    def id(self) -> Any: ...


Item = TypeVar("Item", bound=Row)


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    newer: int | None = None  # The cursors that lead to the neighbouring pages, if any.
    older: int | None = None


def page_of(found: Sequence[Item], size: int, newer: int | None = None) -> Page[Item]:
    """A page from up to `size` + 1 rows; the extra one only shows that more follow."""
    return Page(found[:size], newer, found[size - 1].id if len(found) > size else None)


def newest(query: Any, size: int, before: int | None) -> Any:
    """Narrow a peewee query to the rows that `page_of` wants, newest first."""
    row = query.model.id
    return query.where(row < (before or LAST_ROW)).order_by(row.desc()).limit(size + 1)


def newest_page(query: Any, size: int, before: int | None) -> Page[Any]:
    return page_of(list(newest(query, size, before)), size, newer=before)


def row_id(typed: str) -> int:
    """A row id or a version. Our own links and hidden fields carry these; nobody types them."""
    if not re.fullmatch("[0-9]{1,18}", typed):
        raise Malformed("bad_link")
    return int(typed)


def cursor(typed: str) -> int | None:
    return row_id(typed) if typed else None


def parse_with_days(rules: Mapping[str, Rule], typed: Mapping[str, str]) -> dict[str, Any]:
    """Parse a filter that also has `created_from` and `created_to`."""
    days = {"created_from": clock.parse_day, "created_to": clock.parse_day}
    values = parse_fields({**rules, **days}, typed, Malformed)
    first, last = values["created_from"], values["created_to"]
    if first and last and first > last:
        raise Malformed("invalid_fields", [Problem("days_reversed", field="created_to")])
    return values
