"""Times as exports write them. Unless one states its offset, it is in the shop's own zone."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache

from models import clock, installation, text
from models.clock import Instant

_YEAR_FIRST = re.compile(
    r"(?:([0-9]{4})[-/.年] ?|(?=[0-9]+月))([0-9]{1,2})[-/.月] ?([0-9]{1,2})日?"
    r"(?:[ t]*([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))? ?([ap]m)?)?前?"
)
_YEARS = range(2000, 2200)


class Times:
    """Reads those of one file. A time with the year last needs one of its profile's `formats`."""

    def __init__(self, formats: Sequence[str]) -> None:
        self._formats, self._now = formats, clock.now()
        self._zone = installation.current().settings.timezone
        self.instant = cache(self._instant)

    def deadline(self, typed: str) -> Instant | None:
        """A day alone lasts until its end."""
        at = self.instant(typed)
        return at + clock.DAY - clock.SECOND if at and ":" not in typed else at

    def latest(self, cells: Iterable[str]) -> Instant | None:
        """Of the times that have passed. Each text may have several, one to a line."""
        found = (self.instant(each) for cell in cells for each in cell.split("\n"))
        return max((at for at in found if at and at <= self._now), default=None)

    def _instant(self, typed: str) -> Instant | None:
        moment = self._moment(typed) if typed else None
        if not moment or moment.year not in _YEARS:
            return None
        return clock.instant(moment if moment.tzinfo else moment.replace(tzinfo=self._zone))

    def _moment(self, typed: str) -> datetime | None:
        with suppress(ValueError):
            return datetime.fromisoformat(typed.replace(" +", "+").replace(" -", "-"))
        for form in self._formats:
            with suppress(ValueError):
                return datetime.strptime(typed, form)  # noqa: DTZ007
        if found := _YEAR_FIRST.fullmatch(text.fold(typed)):
            year, month, day, hour, minute, second = (int(n or 0) for n in found.groups()[:6])
            hour = hour % 12 + 12 * (found[7] == "pm") if found[7] else hour
            with suppress(ValueError):
                return datetime(year or self._year_of(month), month, day, hour, minute, second)  # noqa: DTZ001
        return None

    def _year_of(self, month: int) -> int:
        """The one in which that month is nearest to today."""
        today = clock.day_of(self._now, self._zone)
        return today.year + round((today.month - month) / 12)
