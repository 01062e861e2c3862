"""How a list worded a sale, in a form that spacing, case and width make no difference to.

Wordings and their keys are stored, so a change to either needs a migration.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from models import text

_MASK = re.compile(r"[*＊]{2}|[\u4e00-\u9fff][*＊](?![0-9])")
_MASKED = "*"
# A phone number, a number with what it counts (3栋), or one character.
_ADDRESS_PART = re.compile(r"[0-9]{11}|[0-9]+[^0-9]?|[^0-9]")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_NOUGHT_DECIMALS = re.compile(r"(?<=[0-9])\.0+$")
_PADDING = re.compile(r"[色码碼号號]|[^\w.+]")


class Wording(NamedTuple):
    reference: str
    line: str
    sku: str
    listing: str
    title: str
    goods: str  # An id or a short link. It names a sale only where nothing else does.
    color: str
    size: str
    quantity: int | None
    address: str  # A digest, so that a sale is still known once its address is erased.

    @property
    def names(self) -> list[str]:
        """Each of the ways in which it says what was sold."""
        named = (("s", self.sku), ("l", self.listing), ("t", self.title), ("g", self.goods))
        return [kind + name for kind, name in named if name]

    @property
    def variant(self) -> tuple[str, str]:
        return self.color, self.size

    @property
    def rough_variant(self) -> str:
        return rough(self.color, self.size)

    @property
    def bare_reference(self) -> str:
        """What is left of it once a spreadsheet has taken it for a number."""
        return self.reference.lstrip("0") or self.reference

    @property
    def has_address(self) -> bool:
        return bool(self.address) and not self.address.startswith(_MASKED)

    def own_keys(self) -> list[int]:
        """What its sale is stored under."""
        if self.reference:
            return [reference_key(self), *islice(self.keys_with_reference(), 1)]
        return [*self._content_keys(self.address)]

    def keys_without_reference(self) -> list[int]:
        """Those of the sales with no reference that it may be, with its address or with none."""
        return [key for address in {self.address, ""} for key in self._content_keys(address)]

    def keys_with_reference(self) -> Iterator[int]:
        """Those of the sales that it may be, if their reference was left out."""
        return self._content_keys(self.address, referenced=True)

    def _content_keys(self, address: str, referenced: bool = False) -> Iterator[int]:
        rest = f"{self.rough_variant}\n{self.quantity}\n{address}\n{referenced:d}"
        return (key_of(f"{name}\n{rest}") for name in self.names)


def of(
    reference: str,
    title: str,
    goods: str,
    color: str,
    size: str,
    quantity: int | None,
    ship_to: str,
    line: str = "",
    sku: str = "",
    listing: str = "",
) -> Wording:
    return Wording(
        plain(reference),
        plain(line),
        plain(sku),
        plain(listing),
        plain(title),
        goods,
        option(color),
        option(size),
        quantity,
        address_digest(ship_to),
    )


def plain(typed: str) -> str:
    return "".join(text.fold(typed).split()) if typed else ""


@lru_cache(maxsize=1024)
def option(typed: str) -> str:
    """A colour or a size. A CSV may have 38.0 where its workbook has 38."""
    return _NOUGHT_DECIMALS.sub("", plain(typed))


@lru_cache(maxsize=1024)
def rough(color: str, size: str) -> str:
    """Equal for 藏青 M and 藏青色 M码. Enough to raise a doubt, never to settle one."""
    return _PADDING.sub("", "".join(part for part in (color, size) if part != "无"))


def is_masked(ship_to: str) -> bool:
    """Sales platforms hide a customer behind stars, as in 王** 138****0000."""
    # Few addresses have a star, and looking for one is much quicker than the pattern.
    return ("*" in ship_to or "＊" in ship_to) and bool(_MASK.search(ship_to))


def address_digest(ship_to: str) -> str:
    """The same whatever the punctuation, and whether the name comes first or last."""
    if not ship_to:
        return ""
    parts = sorted(_ADDRESS_PART.findall(_NOT_A_LETTER.sub("", text.fold(ship_to))))
    digest = hashlib.blake2b(" ".join(parts).encode(), digest_size=8).hexdigest()
    return _MASKED + digest if is_masked(ship_to) else digest


def reference_key(wording: Wording) -> int:
    return key_of(wording.bare_reference)


def dump(wordings: Iterable[Wording]) -> str:
    return text.to_json(list(wordings))


def load(stored: str) -> list[Wording]:
    return list(map(Wording._make, json.loads(stored)))


def key_of(content: str) -> int:
    return int.from_bytes(hashlib.blake2b(content.encode(), digest_size=8).digest(), signed=True)
