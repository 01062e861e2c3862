"""Carriers. A marketplace's 中通快递(ZTO) is a sales platform's 中通."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from models import text
from models.orders.tables import Parcel

_RECENT_PARCELS = 2000
_GENERIC = re.compile(r"快递包裹|快[递遞]|速[递遞运運]|物流|express|中国|\(.*?\)|\s")


def among(carrier: str, names: Iterable[str]) -> str | None:
    """The name that stands for the same carrier. Of several, only the usual one is sure."""
    wanted = usual_name(carrier) or _stem(carrier)
    same = {name for name in names if (usual_name(name) or _stem(name)) == wanted}
    if len(same) > 1:
        same = same & {carrier} or same & {wanted}
    return same.pop() if same else None


@lru_cache(maxsize=4096)
def usual_name(name: str) -> str:
    """Blank for a carrier that the table does not have."""
    return _by_stem().get(_stem(name), "")


def of_number(tracking_number: str) -> str:
    """Blank unless the number's form leaves no doubt."""
    patterns = ((name, each["numbers"]) for name, each in _table().items() if "numbers" in each)
    return next((name for name, form in patterns if re.fullmatch(form, tracking_number)), "")


def named_in(pasted: str) -> set[str]:
    """The usual names of the carriers that a text mentions."""
    stems = sorted(_by_stem(), key=len, reverse=True)
    either = "|".join(rf"\b{re.escape(s)}\b" if s.isascii() else re.escape(s) for s in stems)
    return {_by_stem()[stem] for stem in re.findall(either, text.fold(pasted), re.ASCII)}


def recent(project_id: int) -> list[str]:
    newest = Parcel.select(Parcel.id).where(Parcel.project == project_id).order_by(Parcel.id.desc())
    found = Parcel.select(Parcel.carrier).where(Parcel.id.in_(newest.limit(_RECENT_PARCELS)))
    return sorted({parcel.carrier for parcel in found.distinct()} - {""})


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _by_stem() -> dict[str, str]:
    return {_stem(each): name for name, row in _table().items() for each in (name, *row["also"])}


def _stem(name: str) -> str:
    return _GENERIC.sub("", text.fold(name))
