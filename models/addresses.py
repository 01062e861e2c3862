"""Picking the phone numbers and the recipient out of an address, however it was laid out."""

import re

from models import text

_PHONE = re.compile(
    r"""(?=[\d+]) (?<!\d) (?:\+?86[ -]? (?=1))? (
        1\d\d [ -]? \d{4} [ -]? \d{4}            # A mobile.
      | 0\d{2,3} \)? [ -]? \d{3,4} [ -]? \d{4}   # A landline.
      | \+ \d (?:[ ()-]{0,2} \d){6,14}           # Abroad.
      | \d{7,15}
    ) (?!\d)""",
    re.VERBOSE | re.ASCII,
)
_NOT_A_DIGIT = re.compile("[^0-9]")
_LABEL = re.compile(
    "收[货件](?:人姓名|人|地址)|联系(?:人|电话)|姓名|电话|手机号?码?|详细地址|地址|name:|phone:|tel:"
)
# Text up to the next mark or space. A space between two Latin words is inside a name.
_PART = re.compile(r"(?:[\w·•*]+|(?<=[a-zà-ÿ])[ .'-]+(?=[a-zà-ÿ]))+")
_PLACE = re.compile(r".*\d.*|.{2,}[省市区县镇乡村道路街楼室栋]|.|[^a-zà-ÿ·•]{9,}")


def contacts(address: str) -> list[str]:
    """The phone numbers as bare digits, then whatever else could be a name, folded.

    Nothing tells a name from a short word such as 门卫, so that is taken for one too.
    """
    pieces = _PHONE.split(text.fold(address))
    phones = [_NOT_A_DIGIT.sub("", phone) for phone in pieces[1::2]]
    parts = _PART.findall(_LABEL.sub(",", ",".join(pieces[::2])))
    return list(dict.fromkeys(phones + [part for part in parts if not _PLACE.fullmatch(part)]))
