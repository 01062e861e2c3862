"""A row that was left out says which file it is from, so that its neighbours are not it."""

import re
from collections.abc import Sequence

HEADING = "(buygate)"  # In brackets, as for any column that is not to be read.

_MARK = re.compile("from-([0-9a-f]{1,15})")


def mark(file_key: int) -> str:
    return f"from-{file_key:x}"


def key_in(cells: Sequence[str]) -> int:
    """0 for any other row. The mark is in the last column."""
    found = _MARK.fullmatch(cells[-1])
    return int(found[1], 16) if found else 0
