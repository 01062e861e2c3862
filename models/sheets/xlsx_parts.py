"""The zipped XML files inside an xlsx, read as streams and within limits."""

import io
import posixpath
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from models.errors import TooLarge, Unsupported
from models.sheets import limits

Attributes = dict[str, str]

_PIECE = 2**18
_DEEPEST = 64
_MOST_LISTED = 200_000


@contextmanager
def opened(content: bytes) -> Iterator["Package"]:
    """Whatever goes wrong while the package is being read, the file is to blame."""
    zip_faults = (BadZipFile, zlib.error, EOFError, RuntimeError)
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            yield Package(archive)
    except (*zip_faults, expat.ExpatError, LookupError, ValueError, ArithmeticError):
        raise Unsupported("not_a_spreadsheet") from None


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = {
            part.filename.replace("\\", "/").lower(): part for part in archive.infolist()
        }
        self._bytes = self._tags = 0

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def related(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that a part refers to, by id."""
        folder, name = posixpath.split(path)
        return {
            link["Id"]: (
                posixpath.basename(link["Type"]),
                posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/"),
            )
            for tag, link in self.elements(posixpath.join(folder, "_rels", f"{name}.rels"))
            if tag == "Relationship"
        }

    def elements(self, path: str, *only: str) -> list[tuple[str, Attributes]]:
        """The elements of a small part, in order."""
        found = []

        def start(tag: str, attributes: Attributes) -> None:
            if not only or tag in only:
                found.append((tag, attributes))
            if len(found) > _MOST_LISTED:
                raise TooLarge("too_much_content")

        self.walk(path, start, lambda _tag, _text: None)
        return found

    def walk(
        self,
        path: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str, str], None],
        until: Callable[[], bool] = bool,
    ) -> None:
        """Report each element's start, and its end with its text. No tree is built."""
        open_tags: list[str] = []
        texts: list[str] = []

        def started(tag: str, attributes: Attributes) -> None:
            open_tags.append(tag := tag.rpartition(":")[2] if ":" in tag else tag)
            if len(open_tags) > _DEEPEST:
                raise ValueError("nested too deeply")
            texts.clear()
            start(tag, attributes)

        def doctype(*_declaration: object) -> None:
            raise ValueError("no workbook declares entities")

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = doctype
        parser.StartElementHandler = started
        parser.CharacterDataHandler = texts.append
        parser.EndElementHandler = lambda _tag: end(open_tags.pop(), "".join(texts))
        for piece in self._pieces(path.lower()):
            parser.Parse(piece)
            if until():
                return
        parser.Parse(b"", True)

    def _pieces(self, path: str) -> Iterator[bytes]:
        part = self._parts[path]
        # zipfile unpacks no more than the stated size, but only for these two methods.
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("unusual compression")
        if part.file_size > limits.UNZIPPED_BYTES:
            raise TooLarge("too_much_content")
        with self._archive.open(part) as stream:
            while piece := stream.read(_PIECE):
                tags = piece.count(b"<")
                self._bytes += len(piece)
                self._tags += tags
                endless = len(piece) == _PIECE and not tags
                if endless or self._bytes > limits.UNZIPPED_BYTES or self._tags > limits.XML_TAGS:
                    raise TooLarge("too_much_content")
                yield piece
