"""Addresses, however they were laid out: whom they name, what they hide, and when two agree."""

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
_VIRTUAL = re.compile(r"1(?<!\d1)\d{10} ?[-转#] ?\d{3,4}(?![\d号室栋])|[\[【(]\d{4}[\]】)]")
# The number itself, unless it stands in a platform's words to the courier: 配送请拨打…
_WITH_EXTENSION = re.compile(r"(?<![\d打])(1\d{10}) ?[-转#] ?(\d{3,4})(?![\d号室栋])")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)\s+(?=\d)")  # 1 1102 is not 11 102.
_CIPHER = re.compile(r"[#$~^][A-Za-z0-9+/=#$~^_*-]{20,}|[A-Za-z0-9+/=]{32,}")
_HIDING = re.compile(rf"[*＊]{{2}}|[\u4e00-\u9fff][*＊](?![0-9])|{_CIPHER.pattern}")
_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"[0-9a-z]+(?:-[0-9]+)*[^\W\d]?|[^\W_]")  # A number stays with what it counts.
_HOUSE_NUMBER = re.compile(r"\d(?<!\d\d)\d{0,4}(?!\d)")  # Six digits are a postcode.
_DIVISION = "省|自治[区州县]|市|盟|旗|县|縣|(?<![小社园校厂景])[区區]|镇|乡|街道"
_DIVISION_WORD = re.compile(_DIVISION)
_REGION = re.compile(rf"(?:(?:北京|上海|天津|重庆)\W+)?(?:[^\W\d]{{1,7}}?(?:{_DIVISION})\W*)+")
_ONLY_A_SUFFIX = re.compile("市辖区|其[他它]区|先生|女士|小姐")
_IS_NO_NAME = re.compile(r"\w{5}|\w[路街巷弄村号楼栋室园苑厦店站校院场厂馆库仓]")


def contacts(address: str) -> list[str]:
    """The phone numbers as bare digits, then whatever else could be a name, folded.

    Nothing tells a name from a short word such as 门卫, so that is taken for one too.
    """
    pieces = _PHONE.split(text.fold(address))
    phones = [_NOT_A_DIGIT.sub("", phone) for phone in pieces[1::2]]
    parts = _PART.findall(_LABEL.sub(",", ",".join(pieces[::2])))
    return list(dict.fromkeys(phones + [part for part in parts if not _PLACE.fullmatch(part)]))


def key(address: str) -> str:
    """Equal for addresses that differ only in spacing, case, width or a virtual phone number."""
    tidy = _PHONE.sub(_as_digits, _VIRTUAL.sub(" ", text.fold(address)))
    return "".join(_BETWEEN_DIGITS.sub("/", tidy).split())


def virtual_number(address: str) -> str:
    """A platform lends one, with an extension, in place of the customer's. It lasts some days."""
    return "".join(_VIRTUAL.findall(text.fold(address)))


def for_ordering(address: str) -> str:
    """With a virtual number made to fit a phone field: 王小明[6893] 13800000000 文三路90号[6893].

    The courier finds the extension after the name and after the address.
    """
    if not (virtual := _WITH_EXTENSION.search(_folded_in_place(address))):
        return address
    phone, extension = virtual.groups()
    tag = re.compile(rf" ?[\[【(（]{extension}[\]】)）]")
    before, after = (tag.sub("", s) for s in (address[: virtual.start()], address[virtual.end() :]))
    plain = before + phone + after
    blanked = _folded_in_place(before + "," * len(phone) + after)
    parts = list(_PART.finditer(_LABEL.sub(lambda label: "," * len(label[0]), blanked)))
    ahead = [part for part in parts if part.end() <= len(before)]
    likely = [*ahead[-1:], *parts[len(ahead) :][:1], *parts[:1], *parts[-1:]]
    # A short word that is alone before the number is a name, even if it looks like a place.
    names = [part for part in ahead if len(ahead) == 1 and len(part[0]) <= 4]
    names += [part for part in likely if not _PLACE.fullmatch(part[0])]
    ends = [part.end() for part in names[:1]]
    for last in [part for part in parts if part not in names[:1]][-1:]:
        ends.append(len(plain) - len(plain[last.end() :].lstrip(")）]】")))
    for end in sorted(ends, reverse=True):
        plain = f"{plain[:end]}[{extension}]{plain[end:]}"
    return plain if ends else address


def is_hidden(address: str) -> bool:
    """Behind stars, as in 王** 138****0000, or in cipher."""
    return bool(_HIDING.search(address))


def is_whole(address: str) -> bool:
    """Whether a parcel could find it: it is not hidden, and goes on beyond its region."""
    if is_hidden(address):
        return False
    rest = _LABEL.sub(" ", _PHONE.sub(" ", _VIRTUAL.sub(" ", text.fold(address))))
    if _HOUSE_NUMBER.search(rest):
        return True
    if not (region := _REGION.search(rest)):
        return len(words := _WORD.findall(rest)) > 1 or any(map(_IS_NO_NAME.search, words))
    beyond = "".join(_WORD.findall(rest, region.end()))
    is_named = bool(_WORD.search(rest, 0, region.start()))
    return bool(_IS_NO_NAME.search(beyond) or (beyond and is_named))


def shown(address: str) -> list[str]:
    """The pieces of an address that are not hidden."""
    visible = _VIRTUAL.sub(" ", text.fold(_CIPHER.sub(" ", address)))
    return _WORD.findall(_LABEL.sub(" ", _ONLY_A_SUFFIX.sub(" ", visible)))


def may_be(address: str, partial: str) -> bool:
    """Whether an address has every piece that a hidden or partial one shows."""
    whole = "".join(_WORD.findall(text.fold(address)))
    pieces = shown(partial)
    if virtual_number(address):  # Its digits have nothing to do with those of the real one.
        pieces = [piece for piece in pieces if not piece.isdigit()]
    return all(part in whole for piece in pieces for part in _DIVISION_WORD.split(piece))


def are_alike(address: str, other: str) -> bool:
    """The same place in another layout, as when one was pasted from the platform's page."""
    one, two = (sorted(_PIECE.findall(_LABEL.sub("", key(each)))) for each in (address, other))
    return one == two


def _folded_in_place(words: str) -> str:
    """Folded only where that keeps every character at its index."""
    return "".join(folded if len(folded := text.fold(each)) == 1 else each for each in words)


def _as_digits(phone: re.Match[str]) -> str:
    return f"☎{_NOT_A_DIGIT.sub('', phone[1])}☎"
