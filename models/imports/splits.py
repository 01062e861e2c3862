"""Variants that can be cut into a colour and a size in several ways. Each is asked about once."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from models import text
from models.errors import Invalid, Problem
from models.imports.layout import Layout
from models.products import variants
from models.tasks import fields

BETWEEN = "|"

_NO_VARIANT = ("默认", "默認", "无", "default title")
_COLOR = re.compile(
    r"(?:[色黑白红黄蓝绿紫灰粉棕橙金银青]|卡其|black|white|red|blue|green|gr[ae]y|pink|brown|navy)$",
    re.IGNORECASE,
)


class Split(NamedTuple):
    value: str
    chosen: str  # COLOUR|SIZE. Blank until the user says.

    @property
    def key(self) -> str:
        return f"split:{self.value}"

    @property
    def options(self) -> list[str]:
        words = self.value.split()[:12]
        cuts = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
        both_ways = [pair for first, second in cuts for pair in ((first, second), (second, first))]
        pairs = map(BETWEEN.join, [(self.value, fields.NONE), *both_ways])
        return [*dict.fromkeys([*pairs, *filter(None, [self.chosen])])]

    @property
    def question(self) -> Problem:
        return Problem("which_split", {"value": self.value})


def find(layout: Layout, chosen: Mapping[str, str], remembered: Mapping[str, str]) -> list[Split]:
    found = {}
    for column in layout.meaning("color_size", "size_color"):
        for cell in column.values:
            with suppress(Invalid):  # Its row says what is wrong with it.
                value = text.label(cell, 200)
                answer = chosen.get(value) or remembered.get(Split(value, "").key, "")
                if answer or _is_doubtful(value, column.meaning == "size_color"):
                    found[value] = Split(value, answer if BETWEEN in answer else "")
    return list(found.values())


def color_and_size(cell: str, size_first: bool, answers: Mapping[str, str]) -> tuple[str, str]:
    """A platform labels every option that there is. In other text, one may have been forgotten."""
    if answer := answers.get(text.label(cell, 200)):
        color, _, size = answer.partition(BETWEEN)
        return color or fields.NONE, size or fields.NONE
    color, size = variants.split(cell, size_first)
    if variants.is_labelled(cell) or color.lower() in _NO_VARIANT:
        return color or fields.NONE, size or fields.NONE
    return color, size


def _is_doubtful(value: str, size_first: bool) -> bool:
    """A bare number among other words may be a size, or part of a name such as iPhone 15."""
    if variants.is_labelled(value) or re.search("[,;，；|、]| / ", value):
        return False
    color, size = variants.split(value, size_first)
    has_bare_number = re.match(r"[0-9.]+(?:\s|$)", size)
    return bool(color and has_bare_number and len(value.split()) > 2 and not _COLOR.search(color))
