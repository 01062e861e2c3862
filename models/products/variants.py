"""Reading a 规格 cell: its colour and size, without losing a word, and the size of its pack."""

import re
from functools import lru_cache

from models import text

_LABEL = re.compile(r"(?:^|[\s,;，；|/])\s*((?![0-9])\w{1,12})\s*[:：]")
_OF_COLOR = re.compile("(?:主要)?(?:颜色|顏色)(?:分类|分類)?|款式|colou?r", re.IGNORECASE)
_OF_SIZE = re.compile("尺[码碼寸]|鞋码|码数|size", re.IGNORECASE)
_SEPARATORS = re.compile(r"[,;，；|、]| / ")
# These also occur inside names, as in Navy Blue and 黑/白, so they count only beside a size.
_WEAK = r"[\s/+-]+"
_SIZE = r"(?:[2-9]?X{0,5}[SL]|M|F|[0-9]{2,3}(?:\.5)?(?:cm)?)[码碼]?|均[码碼]|[大中小][号號码]"
_STARTS_WITH_SIZE = re.compile(rf"(?:{_SIZE})(?!\w)", re.IGNORECASE)
_THEN_SIZE = re.compile(rf"(.+?){_WEAK}((?:{_SIZE})(?!\w).*)", re.IGNORECASE)
_SIZE_THEN = re.compile(rf"({_SIZE}){_WEAK}(\D.*)", re.IGNORECASE)
_PACK = re.compile(
    r"(?<![0-9.第周])([0-9]{1,4}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
    r" ?(?:[件双雙个個条條只支瓶包袋盒罐卷片对對套箱]|[- ]?(?:pack|pcs|pieces|pairs|pk)\b)"
    r"|\b(?:pack|set|box) of ([0-9]{1,4})\b"
)
_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2}
_AROUND = " ,;，；|/"


@lru_cache(maxsize=1024)
def split(typed: str, size_first: bool = False) -> tuple[str, str]:
    """The colour and the size, of which either may be blank."""
    cell = text.label(typed, 200).strip(_AROUND)
    colors, sizes = _labelled(cell) if is_labelled(cell) else _in_order(cell, size_first)
    return " ".join(colors), " ".join(sizes)


def is_labelled(cell: str) -> bool:
    return bool(_LABEL.search(cell))


def _labelled(cell: str) -> tuple[list[str], list[str]]:
    """Any other option keeps its label, and takes the place that is free."""
    before, *parts = _LABEL.split(cell)
    colors = [before.strip(_AROUND)] if before else []
    sizes, others = list[str](), list[str]()
    for label, value in zip(parts[::2], (part.strip(_AROUND) for part in parts[1::2]), strict=True):
        if _OF_COLOR.fullmatch(label) and not colors:
            colors.append(value)
        elif _OF_SIZE.fullmatch(label) and not sizes:
            sizes.append(value)
        else:
            others.append(f"{label}:{value}")
    if others and not colors:
        colors.append(others.pop(0))
    (colors if sizes else sizes).extend(others)
    return colors, sizes


def _in_order(cell: str, size_first: bool) -> tuple[list[str], list[str]]:
    parts = [part.strip() for part in _SEPARATORS.split(cell) if part.strip()]
    if len(parts) > 1:
        sized = [place for place, part in enumerate(parts) if _STARTS_WITH_SIZE.match(part)]
        usual = 0 if size_first else len(parts) - 1
        # A number can be a colour's code, so it stays where it is unless there is a colour too.
        has_color = len(parts) > 2 or "色" in parts[usual]
        moved = [place for place in sized if has_color or not parts[place][0].isdigit()]
        size = parts.pop(usual if usual in sized or not moved else moved[0])
        return parts, [size]
    if found := _SIZE_THEN.fullmatch(cell) if size_first else None:
        return [found[2]], [found[1]]
    if found := _THEN_SIZE.fullmatch(cell):
        return [found[1]], [found[2]]
    return ([], parts) if _STARTS_WITH_SIZE.fullmatch(cell) else (parts, [])


def pack(title: str, sold_variant: str) -> int:
    """How many things one sale is said to hold, as 三双装 says 3. Its variant counts first."""
    return _count_in(sold_variant) or _count_in(title) or 1


@lru_cache(maxsize=1024)
def _count_in(words: str) -> int:
    if not (match := _PACK.search(text.fold(words))):
        return 0
    count = next(filter(None, match.groups()))
    if count.isascii():
        return int(count)
    tens, ten, ones = count.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(ones, 0)
