"""Headings as they are compared, and those that are known from platforms.toml."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from models import text

IGNORE = "ignore"

# What a column may be until the user says: the code of a question → the fields that it may fill.
QUESTIONS: dict[str, tuple[str, ...]] = {
    "which_price": ("total_price_cap",),
    "whose_total": ("total_price_cap",),
    "which_variant": ("color", "size"),
    "whose_link": ("goods",),
    "looks_like_goods": ("goods",),
    "looks_like_variant": ("color", "size"),
    "looks_like_quantity": ("quantity",),
    "looks_like_reference": ("reference",),
    "looks_like_name": ("ship_to",),
    "looks_like_phone": ("ship_to",),
    "looks_like_address": ("ship_to",),
    "looks_like_status": (),
    "hidden_column": (),
}
NOT_MEANINGS = {IGNORE, *QUESTIONS}

_NOISE = re.compile(
    r"[(\[【](?:件|个|元|¥|rmb|cny|yuan|pcs|含运费|必填|选填|required|optional)[)\]】]"
    r"|[\s_\-*:./\u200b-\u200f\u2060\ufeff]"
)


def plain(heading: str) -> str:
    """Without the case, spacing, marks and units that make no difference."""
    return _NOISE.sub("", text.fold(heading[:100]))


@cache
def platforms() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("platforms.toml").read_text(encoding="utf-8"))


def of(*topics: str) -> list[str]:
    """The headings that any platform, or a shop's own list, has for these topics."""
    return [heading for topic in topics for heading in _by_topic().get(topic, ())]


@cache
def plainly(*topics: str) -> frozenset[str]:
    return frozenset(map(plain, of(*topics)))


@cache
def _by_topic() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for platform in platforms()["headings"].values():
        for topic, words in platform.items():
            found[topic] += split(words)
    return dict(found)


def split(words: str) -> list[str]:
    """A list as platforms.toml writes it."""
    return [word.strip() for word in re.split(r"[|\n]", words) if word.strip()]
