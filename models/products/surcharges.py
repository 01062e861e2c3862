"""What a supplier adds for shipping to some provinces, written as in 新疆 西藏 15.00; 青海 8.00."""

import re
from collections import defaultdict
from functools import lru_cache

from models import money, provinces, text
from models.errors import Invalid

_CHARGE = re.compile(r"([^0-9]+)([0-9]+(?:\.[0-9]+)?) ?元?[ ,;、。]*")


def tidy(typed: str) -> str:
    """The one way in which these charges are stored and shown."""
    by_amount = defaultdict(list)
    for province, amount in _parse(text.narrow(text.line(typed, 500))).items():
        by_amount[amount].append(province)
    return "; ".join(f"{' '.join(some)} {money.show(fen)}" for fen, some in by_amount.items())


def to(ship_to: str, charges: str | None) -> money.Fen:
    return _parse(charges).get(provinces.of(ship_to), 0) if charges else 0


@lru_cache(maxsize=256)
def _parse(charges: str) -> dict[str, money.Fen]:
    if _CHARGE.sub("", charges):
        raise Invalid("not_extra_shipping")
    found: dict[str, money.Fen] = {}
    for names, typed_amount in _CHARGE.findall(charges):
        amount = money.parse(typed_amount) or 0
        for name in re.findall(r"[^ ,;、/:=+¥]+", names) or [names]:
            if not (province := provinces.named(name)):
                raise Invalid("unknown_province", name=name)
            if found.setdefault(province, amount) != amount:
                raise Invalid("province_twice", name=province)
    return found
