"""Which province of China an address is in."""

import re

from models import text

ALL = (
    *("北京", "天津", "河北", "山西", "内蒙古", "辽宁", "吉林", "黑龙江", "上海", "江苏", "浙江"),
    *("安徽", "福建", "江西", "山东", "河南", "湖北", "湖南", "广东", "广西", "海南", "重庆"),
    *("四川", "贵州", "云南", "西藏", "陕西", "甘肃", "青海", "宁夏", "新疆"),
    *("台湾", "香港", "澳门"),
)

_NAME = f"({'|'.join(ALL)})"
_TITLE = "(?:省|市(?!场)|(?:壮族|回族|维吾尔族?)?自治区|特别行政区)"
# Streets and districts are named after provinces, as 南京西藏路 and 天津河北区 are.
_NOT_A_PLACE_WITHIN = "(?![东南西北中一二三]?(?:路|街|道|大道|大街|大厦|大学)|区|镇|村|藏族)"
_SUREST_FIRST = (
    re.compile(f"{_NAME}{_TITLE}"),
    # With no title, a name counts only where it starts a part of the address.
    re.compile(rf"(?:(?<![\u4e00-\u9fff])|(?<=中国)){_NAME}{_NOT_A_PLACE_WITHIN}"),
)


def of(ship_to: str) -> str:
    """Its short name, as in `ALL`, or "" if the address does not say. Masks hide no province."""
    found = [match for each in _SUREST_FIRST if (match := each.search(ship_to))]
    # An address runs from the largest place down, but a recipient may be called 海南 or 江苏.
    if len(found) == 2 and found[1].start() < found[0].start():
        between = ship_to[found[1].end() : found[0].start()]
        return found[1][1] if between[:1].isalpha() and between.isalpha() else found[0][1]
    return found[0][1] if found else ""


def named(typed: str) -> str:
    """The province that a name means, with or without its title, or ""."""
    match = re.fullmatch(f"{_NAME}{_TITLE}?", re.sub("^内蒙$", "内蒙古", text.narrow(typed)))
    return match[1] if match else ""
