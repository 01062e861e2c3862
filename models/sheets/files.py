"""From a file's bytes to its sheets. Its name says nothing about what it holds."""

import json
import re
import zlib

from models.errors import TooLarge, Unsupported
from models.sheets import child, decoding, delimited, limits
from models.sheets.sheet import Book, from_json, to_json

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of an xlsx that has a password.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OTHER_KINDS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf")
_MARKUP = r"(?i)\s*<(?:[?!]|html|table|meta|head|body|div|style|script|link|h[1-6]>|p>|center>)"


def read(content: bytes, encoding: str = "") -> Book:
    """Without an `encoding`, that of a text file is detected."""
    _require_small(content)
    if content.startswith(_ZIP):
        return Book(child.read("xlsx", content))
    if content.startswith(_OLD_OFFICE):
        if _ENCRYPTED in content:
            raise Unsupported("password_protected")
        return Book(child.read("xls", content))
    if content.startswith(_OTHER_KINDS):
        raise Unsupported("not_a_spreadsheet")
    if content.startswith(b"MIME-Version:"):
        raise Unsupported("old_excel_file")
    text, name, guessed = decoding.decode(content, encoding)
    if re.match(_MARKUP, text):  # Many "Excel" downloads are web pages.
        return Book(child.read("web_page", text.encode()), name, guessed, content)
    return Book([delimited.read(text)], name, guessed, content)


def pasted(text: str) -> Book:
    _require_small(text.encode(errors="replace"))
    return Book([delimited.read(text, pasted=True)], "UTF-8")


def pack(book: Book) -> bytes:
    """A form to keep it in, which `unpack` reads without parsing the file again."""
    about = json.dumps([book.encoding, book.guessed]).encode()
    return zlib.compress(b"\n".join((about, to_json(book.sheets), book.source)), level=1)


def unpack(packed: bytes, encoding: str = "") -> Book:
    about, sheets, source = zlib.decompress(packed).split(b"\n", 2)
    name, guessed = json.loads(about)
    if source and encoding and encoding != name:
        return read(source, encoding)
    return Book(from_json(sheets), name, guessed and not encoding, source)


def _require_small(content: bytes) -> None:
    if len(content) > limits.FILE_BYTES:
        raise TooLarge("file_too_large", limit=limits.FILE_BYTES // 2**20)
