"""What each marketplace's order numbers look like."""

import re

from models import text

_LONG_DIGITS = "[0-9]{16,20}"
_SHAPES = {"pinduoduo": "[0-9]{6}-[0-9]{15}", "1688": _LONG_DIGITS, "taobao": _LONG_DIGITS}
_DASH = re.compile(" ?[-\u2010-\u2015\u2212] ?")


def looks_right(marketplace: str, number: str) -> bool:
    return bool(re.fullmatch(_SHAPES[marketplace], number))


def pick(pasted: str) -> str:
    """The one order number in a text such as `订单编号：… 复制`, or else the text as it is."""
    plain = _DASH.sub("-", text.fold(pasted))
    found = set(re.findall(f"(?<![0-9a-z-])(?:{'|'.join(_SHAPES.values())})(?![0-9a-z-])", plain))
    return found.pop() if len(found) == 1 else pasted
