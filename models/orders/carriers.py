"""Carriers. A marketplace's 中通 is a sales platform's 中通快递."""

import re
from collections.abc import Iterable

from models import text
from models.orders.tables import Parcel

_RECENT_PARCELS = 2000
# 快运 is not among these: it names a carrier's freight business, which has numbers of its own.
_GENERIC = re.compile(r"快递包裹|快递|速递|速运|物流|express|中国|[\s()]")
_USUAL = {"顺丰", "中通", "圆通", "申通", "韵达", "极兔", "邮政", "ems", "京东", "德邦", "百世"}


def among(carrier: str, names: Iterable[str]) -> str | None:
    """The name that stands for the same carrier, if just one does."""
    same = {name for name in names if _stem(name) == _stem(carrier)}
    return same.pop() if len(same) == 1 else None


def is_usual(name: str) -> bool:
    return _stem(name) in _USUAL


def recent(project_id: int) -> list[str]:
    newest = Parcel.select(Parcel.id).where(Parcel.project == project_id).order_by(Parcel.id.desc())
    found = Parcel.select(Parcel.carrier).where(Parcel.id.in_(newest.limit(_RECENT_PARCELS)))
    return sorted({parcel.carrier for parcel in found.distinct()} - {""})


def _stem(name: str) -> str:
    return _GENERIC.sub("", text.fold(name))
