"""Times as exports write them. Unless one states its offset, it is in the shop's own zone."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

from models import clock, installation, text
from models.clock import Instant

_YEAR_FIRST = re.compile(
    r"(?:([0-9]{4})[-/.年] ?|(?=[0-9]+月))([0-9]{1,2})[-/.月] ?([0-9]{1,2})日?"
    r"(?:[ t]*([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))? ?([ap]m)?)?前?"
)
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})[-/.](20[0-9]{2})(?![0-9])")
_WITH_A_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_TIME_OF_DAY = re.compile(r"[ T]+(?=[0-9]{1,2}:)")
# A spreadsheet's count of days, which shows when a cell has lost its format.
_SERIAL = re.compile(r"[45][0-9]{4}(?:\.[0-9]+)?")
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
_LIKE_A_DAY = re.compile(r"0?[1-9][0-9]?[-/.][0-9]{1,2}[-/.](?:20)?[0-9]{2}(?![0-9])")
_YEARS = range(2000, 2200)


class Times:
    """Reads those of one file. One such as 01/02/2027 needs one of its profile's `formats`."""

    def __init__(self, formats: Sequence[str]) -> None:
        self._formats, self._now = formats, clock.now()
        self._zone = installation.current().settings.timezone
        self.instant = cache(self._instant)

    def deadline(self, typed: str) -> Instant | None:
        """A day alone lasts until its end."""
        at = self.instant(typed)
        has_hour = ":" in typed or ("." in typed and _SERIAL.fullmatch(typed))
        return at + clock.DAY - clock.SECOND if at and not has_hour else at

    def latest(self, cells: Iterable[str]) -> Instant | None:
        """Of the times that have passed. Each text may have several, one to a line."""
        found = (self.instant(each) for cell in cells for each in cell.split("\n"))
        return max((at for at in found if at and at <= self._now), default=None)

    def has_come(self, typed: str) -> bool:
        """Whichever day 01/02/2027 is, something has happened."""
        return bool(self.latest([typed]) or self.is_unclear(typed))

    def is_unclear(self, typed: str) -> bool:
        return bool(_LIKE_A_DAY.match(typed)) and not self.instant(typed)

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
        if _SERIAL.fullmatch(typed):
            return _DAY_ZERO + timedelta(seconds=round(float(typed) * 86_400))
        if found := _YEAR_FIRST.fullmatch(text.fold(_year_first(typed))):
            year, month, day, hour, minute, second = (int(n or 0) for n in found.groups()[:6])
            hour = hour % 12 + 12 * (found[7] == "pm") if found[7] else hour
            with suppress(ValueError):
                return datetime(year or self._year_of(month), month, day, hour, minute, second)  # noqa: DTZ001
        return None

    def _year_of(self, month: int) -> int:
        """The one in which that month is nearest to today."""
        today = clock.day_of(self._now, self._zone)
        return today.year + round((today.month - month) / 12)


def _year_first(typed: str) -> str:
    """Unchanged, unless its day and month can be told apart."""
    if typed[:4].isdigit():
        return typed
    day, *time = _TIME_OF_DAY.split(typed, maxsplit=1)
    if found := _YEAR_LAST.fullmatch(day):
        first, second = int(found[1]), int(found[3])
        if found[2] == "." or first > 12 or first == second:
            return " ".join([f"{found[4]}-{second}-{first}", *time])
        return " ".join([f"{found[4]}-{first}-{second}", *time]) if second > 12 else typed
    for form in _WITH_A_MONTH:
        with suppress(ValueError):
            named = datetime.strptime(re.sub("[-, ]+", " ", day).strip(), form)  # noqa: DTZ007
            return " ".join([named.date().isoformat(), *time])
    return typed
