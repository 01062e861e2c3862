"""From bytes to text."""

import codecs
from contextlib import suppress

from models.errors import Invalid, Unsupported

# What people call each encoding, and its codecs. The first reads whatever the others can.
_CODECS = {
    "UTF-8": ("utf-8", "utf-8-sig", "ascii"),
    "GB18030": ("gb18030", "gbk", "gb2312"),
    "Big5": ("big5hkscs", "big5", "cp950"),
    "Windows-1252": ("cp1252", "iso8859-1"),
    "UTF-16": ("utf-16", "utf-16-le"),
}
_NAMES = {codec: name for name, its_codecs in _CODECS.items() for codec in its_codecs}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")
_CANDIDATES = (*_UNICODE, "gb18030", "big5hkscs", "cp1252")

_EURO = b"\x80"  # As Chinese Windows writes it. Python's GB18030 refuses that.

ENCODINGS = tuple(_CODECS)


def decode(content: bytes, chosen: str = "") -> tuple[str, str, bool]:
    """The text, the name of its encoding, and whether that is a guess."""
    name = name_of(chosen or _detect(content))
    try:
        text = content.decode(codec_of(name), "cp936-euro")
    except UnicodeDecodeError:
        if chosen:
            raise Invalid("wrong_encoding", name=name) from None
        raise Unsupported("unknown_encoding") from None
    return text.lstrip("\ufeff"), name, not (chosen or name.startswith("UTF"))


def name_of(encoding: str) -> str:
    """One of ENCODINGS, for any of its spellings."""
    try:
        return _NAMES[codecs.lookup(encoding).name]
    except (LookupError, ValueError):
        raise Invalid("no_such_encoding", name=encoding, names=", ".join(ENCODINGS)) from None


def codec_of(name: str) -> str:
    return _CODECS[name][0]


def _read_euro(error: UnicodeError) -> tuple[str, int]:
    if (
        isinstance(error, UnicodeDecodeError)
        and error.encoding == "gb18030"
        and error.object.startswith(_EURO, error.start)
    ):
        return "€", error.start + 1
    raise error


codecs.register_error("cp936-euro", _read_euro)


def _detect(content: bytes) -> str:
    # In UTF-8 the same byte is part of many characters.
    if _EURO in content and not _is_utf8(content):
        with suppress(UnicodeError, Unsupported):
            without = content.decode("gb18030", "cp936-euro").replace("€", "").encode("gb18030")
            if without != content and name_of(_guess(without)) == "GB18030":
                return "gb18030"
    return _guess(content)


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_CANDIDATES,
        no_match_encoding=None,
        compat_names=False,
    )
    if not found["encoding"]:
        raise Unsupported("unknown_encoding")
    return found["encoding"]
