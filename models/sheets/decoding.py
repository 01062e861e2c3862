"""From bytes to text."""

import codecs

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

ENCODINGS = tuple(_CODECS)


def decode(content: bytes, chosen: str = "") -> tuple[str, str, bool]:
    """The text, the name of its encoding, and whether that is a guess."""
    name = name_of(chosen or _detect(content))
    try:
        text = content.decode(_CODECS[name][0])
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


def _detect(content: bytes) -> str:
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
