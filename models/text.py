"""Text as people type and paste it, and as it is stored."""

import json
import re
import unicodedata

from models.errors import Invalid

# Zero-width marks ride along with pasted text, and direction overrides can disguise it.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffd-\uffff]")
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_NARROW_ALPHANUMERICS = {wide: code for wide, code in _NARROW.items() if chr(code).isalnum()}

# As JSON is stored: compact, and with Chinese left readable.
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def line(typed: str, limit: int) -> str:
    """One line, with single spaces."""
    return _within(" ".join(_visible(typed).split()), limit)


def lines(typed: str, limit: int) -> str:
    """Text that keeps its line breaks."""
    if not typed:
        return ""
    tidy = (" ".join(each.split()) for each in _visible(typed).splitlines())
    return _within("\n".join(tidy).strip(), limit)


def label(typed: str, limit: int) -> str:
    """A line that gets compared, such as a size: ３８ becomes 38, and punctuation is kept."""
    return line(typed.translate(_NARROW_ALPHANUMERICS), limit)


def narrow(typed: str) -> str:
    """Full-width forms as ASCII. Unlike NFKC, this does not turn ² or ① into digits."""
    visible = _visible(typed)
    return (visible if visible.isascii() else visible.translate(_NARROW)).strip()


def fold(text: str) -> str:
    """The form in which case and width make no difference."""
    return unicodedata.normalize("NFKC", text).casefold()


def _visible(typed: str) -> str:
    if typed.isascii() and typed.isprintable():  # Most cells of an import are blank or numbers.
        return typed
    if _UNSTORABLE.search(typed):
        raise Invalid("unreadable_character")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", typed))


def _within(text: str, limit: int) -> str:
    if len(text) > limit:
        raise Invalid("too_long", limit=limit, length=len(text))
    return text
