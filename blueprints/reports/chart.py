"""The bars of the chart on Today, in shares of its width and height."""

from collections.abc import Mapping
from datetime import date
from math import ceil
from typing import NamedTuple

from models.money import Fen
from models.reports import margin
from models.tasks.earnings import Figures

_MOST_GROUPS = 62
_MOST_LABELS = 7


class Bar(NamedTuple):
    series: str
    amount: Fen
    top: float
    height: float


class Group(NamedTuple):
    first_day: date
    is_labelled: bool
    bars: list[Bar]


class Chart(NamedTuple):
    is_weekly: bool
    lines: dict[Fen, float]
    groups: list[Group]


def of(by_day: Mapping[date, Figures]) -> Chart | None:
    """None if there is no amount to draw."""
    days, width = [*by_day], 1 if len(by_day) <= _MOST_GROUPS else 7
    groups = {
        days[at]: _series(margin.total(by_day[day] for day in days[at : at + width]))
        for at in range(0, len(days), width)
    }
    amounts = [0, *(amount for series in groups.values() for amount in series.values())]
    if not any(amounts):
        return None
    step = _round_up(ceil((max(amounts) - min(amounts)) / 5))
    high, low = ceil(max(amounts) / step) * step, min(amounts) // step * step

    def level(amount: Fen) -> float:
        return (high - amount) / (high - low)

    def bars(series: Mapping[str, Fen]) -> list[Bar]:
        return [Bar(name, a, level(max(a, 0)), abs(a) / (high - low)) for name, a in series.items()]

    every = ceil(len(groups) / _MOST_LABELS)
    return Chart(
        is_weekly=width > 1,
        lines={amount: level(amount) for amount in range(low, high + 1, step)},
        groups=[
            Group(day, place % every == every // 2, bars(series))
            for place, (day, series) in enumerate(groups.items())
        ],
    )


def _series(figures: Figures) -> dict[str, Fen]:
    spent = figures.cost - figures.refunded
    sold = figures.amount - figures.customer_refunded - figures.fee
    return {"sold": sold, "spent": spent, "earned": figures.margin or 0}


def _round_up(amount: Fen) -> Fen:
    """To ¥1, ¥2, ¥5, ¥10 and so on."""
    steps = (digit * 10**power for power in range(2, 20) for digit in (1, 2, 5))
    return int(next(step for step in steps if step >= amount))
