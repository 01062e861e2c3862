"""What an outside party last said about one thing, and which part of a new row is news.

A row acts only where it differs from the last statement. So the same file twice does nothing, a
person's correction stands until something new is said, and a value that changes back is a change.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from models.clock import Instant
from models.text import to_json

Values = Mapping[str, Any]  # Only what a row does say: no blanks.
Key = Callable[[str, Any], str]  # A field's value, in the form in which it is compared.


class Age(NamedTuple):
    """When a row was exported. A filtered export can be much newer than its latest event."""

    at_least: Instant  # The latest event in its file, or 0 if the file has no times.
    at_most: Instant  # When it was read.
    own_event: Instant = 0  # The latest event in the row itself.
    file: int = 0  # Its file's key, if a person's answer is to hold for that file alone.


class Timing(Enum):
    PROVABLY_NEWER = auto()
    LOOKS_OLDER = auto()
    UNKNOWN = auto()


@dataclass(slots=True)
class Record:
    said: dict[str, Any] = field(default_factory=dict)
    # Some fields' names → the age of the newest row that had just those. Taobao has the address
    # in one file and the variant in another, and neither file dates the other's fields.
    ages: dict[str, list[Instant]] = field(default_factory=dict)
    earlier: list[str] = field(default_factory=list)  # Digests of the values that were replaced,
    refused: list[str] = field(default_factory=list)  # and of those turned down, with their files.
    disputed: dict[str, Any] = field(default_factory=dict)  # These wait for a person.
    said_in: int = 0  # The keys of the last file that was believed, and of the last that was not.
    disputed_in: int = 0

    @property
    def age(self) -> Age:
        """Of the newest row that it has had."""
        return Age(*map(max, zip(Age(0, 0)[:3], *self.ages.values(), strict=True)))

    @classmethod
    def first(cls, values: Values, age: Age) -> "Record":
        record = cls(dict(values), said_in=age.file)
        _date(record, values, age)
        return record

    @classmethod
    def load(cls, stored: str) -> "Record":
        return cls(**json.loads(stored))

    def dump(self) -> str:
        return to_json({name: kept for name in self.__slots__ if (kept := getattr(self, name))})


class Heard(NamedTuple):
    added: dict[str, Any]  # Said for the first time.
    changed: dict[str, Any]
    disputed: Collection[str] = ()
    outdated: Collection[str] = ()  # These only repeat an earlier statement.
    is_older: bool = False

    @property
    def news(self) -> dict[str, Any]:
        return self.added | self.changed


def hear(
    record: Record,
    values: Values,
    age: Age,
    key: Key,
    timing: Timing | None = None,
    repeats: Collection[str] = (),
) -> Heard:
    """Merge a row into a record.

    `timing` is for a caller that knows better than the times: a row that lacks a step which cannot
    be undone, such as shipping, is older. `repeats` names values that are known to be old ones.
    """
    said = record.said
    added = {name: value for name, value in values.items() if name not in said}
    differing = {
        name: value
        for name, value in values.items()
        if name in said and value != said[name] and key(name, value) != key(name, said[name])
    }
    said |= added
    is_behind = timing is Timing.LOOKS_OLDER
    timing = timing or _timing(record, differing or values, age)
    is_older = timing is Timing.LOOKS_OLDER
    if differing and timing is not Timing.PROVABLY_NEWER:
        digests = {name: digest(name, key(name, value)) for name, value in differing.items()}
        seen = [name in repeats or each in record.earlier for name, each in digests.items()]
        is_refused = all(f"{each}@{age.file}" in record.refused for each in digests.values())
        if (is_older and all(seen)) or is_refused:
            return Heard(added, {}, outdated=differing.keys(), is_older=True)
        if is_older or any(seen):
            record.disputed, record.disputed_in = record.disputed | differing, age.file
            return Heard(added, {}, disputed=differing.keys(), is_older=is_older)
    if timing is Timing.PROVABLY_NEWER:
        for name in values.keys() & record.disputed.keys():
            if key(name, values[name]) != key(name, record.disputed[name]):
                del record.disputed[name]
    replace(record, differing, key)
    record.said_in = age.file
    if not is_behind:
        _date(record, values, age)
    return Heard(added, differing, is_older=is_older)


def replace(record: Record, values: Values, key: Key) -> None:
    """These are now the last statement, and whatever was disputed or refused of them is past."""
    for name, value in values.items():
        if name in record.said:
            _remember(record, digest(name, key(name, record.said[name])))
        if name in record.disputed:
            _remember(record, digest(name, key(name, record.disputed.pop(name))))
        record.refused = [each for each in record.refused if not each.startswith(f"{name}:")]
        record.said[name] = value


def settle(
    record: Record, key: Key, now: Instant, names: Iterable[str], *, take: bool
) -> dict[str, Any]:
    """A person has looked at how these fields stand now. Returns the values that were taken."""
    disputed = {name: record.disputed.pop(name) for name in names}
    turned_down = {n: record.said[n] for n in disputed if n in record.said} if take else disputed
    if take:
        replace(record, disputed, key)
    for name, value in turned_down.items():
        _remember(record, each := digest(name, key(name, value)))
        record.refused.append(f"{each}@{record.said_in if take else record.disputed_in}")
    _date(record, disputed, Age(0, now))
    return disputed if take else {}


def digest(name: str, compared: str) -> str:
    return f"{name}:{hashlib.blake2b(compared.encode(), digest_size=6).hexdigest()}"


def _remember(record: Record, replaced: str) -> None:
    if replaced not in record.earlier:
        record.earlier.append(replaced)


def _timing(record: Record, names: Iterable[str], age: Age) -> Timing:
    ages = [each for had, each in record.ages.items() if not {*had.split()}.isdisjoint(names)]
    if not ages:
        return Timing.UNKNOWN
    last = Age(*map(max, zip(*ages, strict=True)))
    if age.at_least > last.at_most or age.own_event > last.own_event > 0:
        return Timing.PROVABLY_NEWER
    return Timing.LOOKS_OLDER if 0 < age.at_least < last.at_least else Timing.UNKNOWN


def _date(record: Record, names: Iterable[str], age: Age) -> None:
    had = " ".join(names)
    record.ages[had] = list(map(max, record.ages.get(had, age), age[:3]))
