"""From a file's bytes to the sheet to import. Its name says nothing about what it holds."""

from collections.abc import Collection

from models.errors import Invalid, TooLarge, Unsupported
from models.imports import delimited, headings
from models.sheets import limits, xlsx_parts
from models.sheets.sheet import Sheet
from models.sheets.workbook import Workbook

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # Also the wrapper of an xlsx that has a password.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OTHER_KINDS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf")


def read(content: bytes, name: str, mapped: Collection[str]) -> tuple[Sheet, list[str]]:
    """The sheet, and if none was named, the names of all that look like lists of purchases."""
    if len(content) > limits.FILE_BYTES:
        raise TooLarge("file_too_large", limit=limits.FILE_BYTES // 2**20)
    if content.startswith(_OLD_OFFICE):
        raise Unsupported("password_protected" if _ENCRYPTED in content else "old_excel_file")
    if content.startswith(_OTHER_KINDS):
        raise Unsupported("not_a_spreadsheet")
    if not content.startswith(_ZIP):
        return delimited.read(content, mapped), []
    with xlsx_parts.opened(content) as parts:
        book = Workbook(parts)
        if name and name not in book.paths:
            raise Invalid("no_such_sheet", name=name, sheets=", ".join(book.paths))
        candidates = [name] if name else _candidates(book, mapped)
        return book.sheet(candidates[0]), candidates


def _candidates(book: Workbook, mapped: Collection[str]) -> list[str]:
    if len(book.paths) == 1:
        return list(book.paths)
    scores = {}
    for name in book.paths:
        rows = list(book.top_of(name).rows.values())[: limits.TOP_ROWS]
        # A header with nothing under it does not count.
        best = max((headings.score(row, mapped) for row in rows[:-1]), default=0)
        scores[name] = min(best, 2) + bool(rows)
    highest = max(scores.values())
    return [name for name, score in scores.items() if score == highest]
