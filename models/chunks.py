"""Work of any size, in pieces of a bounded one."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def chunked(items: Iterable[Item], most: int) -> Iterator[list[Item]]:
    """peewee's pads the last piece and trims it again, which costs one item as much as `most`."""
    left = iter(items)
    while some := list(islice(left, most)):
        yield some
