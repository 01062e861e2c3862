"""Splitting a 规格 cell into a colour and a size."""

import re

from models import text
from models.errors import Invalid

_LABEL = re.compile(
    r"(?:^|[\s,;，；|/])\s*(?:(颜色分类|颜色|顏色|款式|colou?r)|尺码|尺碼|尺寸|鞋码|码数|size)\s*[:：]",
    re.IGNORECASE,
)
_SEPARATORS = re.compile("[,;，；|、]")
# These also occur inside names, as in Navy Blue and 黑/白.
_WEAK_SEPARATORS = (re.compile(r"[\s/]+"), re.compile("[-+]"))
_SIZE = re.compile(r"(?:[2-9]?X{0,5}[SL]|M|[0-9]{2,3}(?:\.5)?)码?|均码", re.IGNORECASE)
_PART_OF_A_SIZE = re.compile(r"[0-9码碼号號]|(?<![a-z])(?:X*[SL]|M|F)(?![a-z])|^无$", re.I)


def split(typed: str, size_first: bool) -> tuple[str, str]:
    """The colour and the size. A cell that could be read in two ways is refused."""
    if not (cell := text.label(typed, 200)):
        return "", ""
    if found := _labelled(cell) if _LABEL.match(cell) else _in_order(cell, size_first):
        return found
    raise Invalid("cannot_split", value=cell)


def _labelled(cell: str) -> tuple[str, str] | None:
    _, *parts = _LABEL.split(cell)
    is_color, values = map(bool, parts[::2]), [part.strip(" ,;，；|") for part in parts[1::2]]
    named = dict(zip(is_color, values, strict=True))
    if len(named) < len(values) or re.search("[:：]", "".join(values)):
        return None
    return named.get(True, ""), named.get(False, "")


def _in_order(cell: str, size_first: bool) -> tuple[str, str] | None:
    cell = cell.strip(" ,;，；")
    separator = next((each for each in (_SEPARATORS, *_WEAK_SEPARATORS) if each.search(cell)), None)
    parts = [part.strip() for part in separator.split(cell)] if separator else []
    if len(parts) != 2 or re.search("[:：]", cell):
        return None
    color, size = reversed(parts) if size_first else parts
    could_be_size = _PART_OF_A_SIZE.search(size)
    if _SIZE.fullmatch(color) and not _SIZE.fullmatch(size):
        return None
    return (color, size) if could_be_size or separator is _SEPARATORS else None
