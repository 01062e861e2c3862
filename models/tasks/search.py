"""Literal substring search of any length, through an index of 1-, 2- and 3-grams.

A word tokenizer finds no substring, and trigrams alone miss words of two characters, which is
most Chinese words.
"""

import re
import string
from collections.abc import Iterable
from operator import add

from models import text

SEARCHED = ("sku", "title", "goods_id", "reference", "order_numbers", "task_id")
LONGEST_GRAM = 3

# The index splits on ASCII punctuation. Full-width forms stand in: folded text has none.
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def words(keyword: str) -> list[str]:
    return text.fold(keyword).split()


def searchable(values: Iterable[str]) -> str:
    """The folded text that a task is found by."""
    return " ".join(words(" ".join(values)))


def grams(search_text: str) -> str:
    """The tokens to index."""
    tokens: list[str] = []
    for word in _widened(search_text).split():
        pairs = list(map(add, word, word[1:]))
        tokens += word
        tokens += pairs
        tokens += map(add, pairs, word[2:])
    return " ".join(tokens)


def required_grams(keyword_words: Iterable[str]) -> list[str]:
    """Tokens that every match has. A word longer than a gram must also be checked in the text.

    Just enough to cover each word: more would rule out few rows, and each is a list to read.
    """
    tokens = {
        _widened(word[: start + LONGEST_GRAM][-LONGEST_GRAM:])
        for word in keyword_words
        for start in range(0, len(word), LONGEST_GRAM)
    }
    return sorted(tokens)


def _widened(folded: str) -> str:
    return _PUNCTUATION.sub(lambda mark: chr(ord(mark[0]) + 0xFEE0), folded)
