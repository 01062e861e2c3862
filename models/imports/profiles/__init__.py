"""Profiles: what one platform's export looks like and means. Each is a TOML file in this folder.

Those in `usual` hold, for each kind of file, the words that mean the same in anyone's.
docs/developing.md describes the format.
"""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from models.imports import headings
from models.imports.headings import IGNORE

# In the order in which they are joined. A name and an `address` are in the profile's order.
PARTS_OF_ADDRESS = ("name", "phone", "address", "rest_of_address")

_FOLDER = Path(__file__).parent
_LEAST_SIGNS = 2


class Entry(NamedTuple):
    """What a profile says of one heading."""

    meaning: str
    part: str = ""  # Of an address.
    rank: int = 0  # Of several headings for one value, the lowest is read.
    slot: int = -1  # Of headings in the same slot, each row's first filled one is read.


@dataclass(frozen=True)
class Profile:
    file: str = ""
    name: str = ""
    name_zh: str = ""
    kinds: Sequence[str] = ()
    like: str = ""  # A profile whose columns and statuses this one has too.
    signs: str = ""
    currency: str = ""  # Of amounts that name none. XXX is whichever the store sells in.
    time_formats: Sequence[str] = ()
    of_order: Sequence[str] = ()  # Meanings whose value is the whole order's, not the line's.
    blank_references: str = ""
    half: str = ""
    exact: bool = False  # Its cells are as we wrote them, and need no tidying.

    @cached_property
    def signs_as_compared(self) -> frozenset[str]:
        return frozenset(map(headings.simple, _split(self.signs)))

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By heading, as compared. One with a * stands for many."""
        found: dict[str, Entry] = {}
        listed = [pair for table in self._tables("columns") for pair in table.items()]
        # A heading that a profile reads wins over the same one that another ignores.
        for key, words in sorted(listed, key=lambda pair: pair[0] == IGNORE):
            meaning, part = ("ship_to", key) if key in PARTS_OF_ADDRESS else (key, "")
            for alternatives in _split(words):
                slot = len(found)
                for heading in alternatives.split(">"):
                    compared = "*".join(map(headings.simple, heading.split("*")))
                    found.setdefault(compared, Entry(meaning, part, len(found), slot))
        return found

    @cached_property
    def actions(self) -> dict[str, str]:
        """By MEANING:VALUE, as compared."""
        return {
            f"{meaning}:{headings.simple_status(value)}": action
            for table in self._tables("statuses")
            for meaning, values in table.items()
            for action, words in values.items()
            for value in _split(words)
        }

    @cached_property
    def pass_over(self) -> dict[str, str]:
        """A heading → the pattern of its cell in a row that is no sale."""
        tables = self._tables("pass_over")
        return {headings.simple(name): form for table in tables for name, form in table.items()}

    def entry(self, forms: Sequence[str]) -> Entry | None:
        """For a heading in any of its `headings.forms`."""
        named = (self.entries[form] for form in forms if form in self.entries)
        matching = (_by_wildcard(self.entries, form) for form in forms)
        return next(named, None) or next(filter(None, matching), None)

    def action(self, meaning: str, value: str) -> str:
        key = f"{meaning}:{headings.simple_status(value)}"
        return self.actions.get(key) or _by_wildcard(self.actions, key) or ""

    @cached_property
    def _whole(self) -> dict[str, Any]:
        return tomllib.loads(_text(self.file)) if self.file else {}

    def _tables(self, name: str) -> Iterator[dict[str, Any]]:
        if self.like:
            yield from named(self.like)._tables(name)
        yield self._whole.get(name, {})


NONE = Profile()


@cache
def named(file: str) -> Profile:
    """Only the top of the file is read here, since an import needs the tables of few."""
    return Profile(file, **tomllib.loads(f"\n{_text(file)}".partition("\n[")[0]))


def usual(kind: str) -> Profile:
    return named(f"usual/{kind}")


@cache
def every() -> list[Profile]:
    return [named(path.stem) for path in sorted(_FOLDER.glob("*.toml"))]


def recognize(cells: Sequence[str], kinds: Collection[str]) -> Profile:
    """The profile with the most signs in a row of headings. Of two alike, the one with fewer."""
    found = {form for cell in cells if cell for form in headings.forms(cell)}
    fitting = (each for each in every() if any(kind in kinds for kind in each.kinds))

    def fit(profile: Profile) -> tuple[int, int]:
        return len(profile.signs_as_compared & found), -len(profile.signs_as_compared)

    best = max(fitting, key=fit, default=NONE)
    return best if fit(best)[0] >= _LEAST_SIGNS else NONE


def _text(file: str) -> str:
    return (_FOLDER / f"{file}.toml").read_text(encoding="utf-8")


def _split(words: str) -> list[str]:
    return [word.strip() for word in re.split(r"[|\n]", words) if word.strip()]


def _by_wildcard(table: Mapping[str, Any], key: str) -> Any:
    return next((table[each] for each in table if "*" in each and fnmatchcase(key, each)), None)
