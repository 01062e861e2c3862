"""Tracking numbers as lists and people write them. They may have letters and leading zeros."""

import re
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from models import text
from models.errors import Invalid
from models.orders import carriers
from models.rules import parse_fields, required
from models.tasks import goods

_BETWEEN_NUMBERS = re.compile(r"[,;、/|\n]|(?<=[0-9]{8}) +(?=[A-Za-z]*[0-9]{8})")
# What stands before a number: its label or its carrier, and a spreadsheet's text mark.
_LABELLED = re.compile(r"(?:(?P<label>[^:0-9]*):|(?P<name>[\u4e00-\u9fff]+))? *['`]*(?P<number>.*)")
# Some carriers show a parcel only to someone who also has the end of the recipient's phone number.
_END_OF_PHONE = re.compile(r"(?<=[0-9]{8})(?::[0-9]{4}|\([0-9]{4}\))$|(?<=^SF[0-9]{13})-[0-9]{4}$")
_NUMBER = re.compile(r"(?=.*[0-9])[0-9A-Za-z][0-9A-Za-z-]{0,63}")
_NO_CARRIER = re.compile(r"no\.?|.*[号码]", re.IGNORECASE)
_BLANK = re.compile(
    r"-+|暂?无|[未待]发货|(?:无需|不需要?|暂?无)(?:物流|快递)(?:信息|发货)?|自提|虚拟发货|null|none",
    re.IGNORECASE,
)

_IN_TEXT = re.compile(r"(?<![0-9A-Z*-])[A-Z0-9]{0,8}[0-9]{8,26}[A-Z]{0,2}(?![0-9A-Z*]|-[0-9]{5})")
_AFTER_ITS_LABEL = re.compile(r"(?:(?:快递|物流|运|包裹)单?编?号码?|TRACKING[A-Z .#]{0,8})\W{0,4}$")
_AFTER_ANOTHER_LABEL = re.compile(r"(?:(?:订单|交易|支付单?)编?号|电话|手机号?|ID)\W{0,4}$")
_PHONE = re.compile(r"(?:86)?1[3-9][0-9]{9}|[48]00[0-9]{7}")


class Tracking(NamedTuple):
    carrier: str
    tracking_number: str


def parse(typed: Mapping[str, str], *, needed: bool = True) -> list[Tracking]:
    """The parcels in a carrier and a tracking number. Each of the two may list several."""
    rules = {
        "carrier": partial(text.line, limit=200),
        "tracking_number": required(_parcels) if needed else _parcels,
    }
    values = parse_fields(rules, typed)
    parcels: list[Tracking] = values["tracking_number"]
    names = _pieces(values["carrier"])
    if len(names) != len(parcels):
        names = [names[0] if len(set(names)) == 1 else ""] * len(parcels)
    return [
        Tracking(own or name or carriers.of_number(number), number)
        for (own, number), name in zip(parcels, names, strict=True)
    ]


def picked_from(pasted: str) -> Tracking:
    """The one parcel in text that was copied from a marketplace. Its carrier may be blank."""
    words = text.narrow(text.lines(pasted, goods.LONGEST_PASTE)).upper()
    found, labelled = set(), set()
    for match in _IN_TEXT.finditer(words):
        before = words[max(0, match.start() - 24) : match.start()]
        if _AFTER_ITS_LABEL.search(before) or carriers.of_number(match[0]):
            labelled.add(match[0])
        elif not (_AFTER_ANOTHER_LABEL.search(before) or _PHONE.fullmatch(match[0])):
            found.add(match[0])
    if len(numbers := labelled or found) != 1:
        raise Invalid("several_tracking_numbers" if numbers else "not_a_tracking_number")
    number, named = numbers.pop(), carriers.named_in(words)
    return Tracking(carriers.of_number(number) or (named.pop() if len(named) == 1 else ""), number)


def _parcels(typed: str) -> list[Tracking]:
    found = []
    for piece in _pieces(text.lines(typed, 1000)):
        if not (match := _LABELLED.fullmatch(piece)):
            continue
        number = goods.refuse_rounded(match["number"].replace(" ", "")).upper()
        if not _NUMBER.fullmatch(number := _END_OF_PHONE.sub("", number)):
            raise Invalid("not_a_tracking_number")
        label = (match["label"] or match["name"] or "").strip()
        found.append(Tracking("" if _NO_CARRIER.fullmatch(label) else label, number))
    return found


def _pieces(typed: str) -> list[str]:
    pieces = map(str.strip, _BETWEEN_NUMBERS.split(text.narrow(typed)))
    return [each for each in pieces if each and not _BLANK.fullmatch(each)]
