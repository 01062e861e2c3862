"""What changes a purchase and calamine does not tell: hidden cells, formats and formulas."""

import io
import posixpath
import re
from collections import defaultdict
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from models.errors import TooLarge
from models.sheets import cells, formulas, limits
from models.sheets.sheet import Flawed, Place

DATE = "date"

_TRUE = ("1", "true")
# The formats that files name by number alone. calamine knows the dates, but not the Chinese ones.
_BUILT_IN = {"9": "%", "10": "%"} | {str(n): DATE for n in (*range(27, 37), *range(50, 59))}
# Most sheets have no formula, nothing hidden and no far column, and are spared a second parse.
_SIGNS = (
    rb"<f[\s/>]",
    rb":f[\s/>]",
    rb"""hidden\s*=\s*["'][1t]""",
    rb"""ht\s*=\s*["']0[0.]*["']""",
    rb"""width\s*=\s*["']0[0.]*["']""",
    rb"""r=["'](?:[I-Z]|[A-Z]{2})[A-Z]""",
    rb"\x00",  # UTF-16, in which none of these would be found.
)


class Marks:
    def __init__(self, xml: bytes) -> None:
        # calamine would read the whole sheet again for each of these.
        self.may_merge = b"mergeCell" in xml or b"\x00" in xml
        self.may_link = b"hyperlink" in xml or b"\x00" in xml
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        # By row, then by column.
        self.formats: dict[int, dict[int, str]] = defaultdict(dict)
        self.flaws: dict[int, dict[int, Flawed]] = defaultdict(dict)
        # Each with how far it is from the cell that it was filled from.
        self.link_formulas: dict[Place, tuple[str, Place]] = {}


class Package:
    """The zipped XML files of a workbook. Unzipping one checks that it is undamaged."""

    def __init__(self, content: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(content))
        self._parts = {p.filename.replace("\\", "/").lower(): p for p in self._archive.infolist()}
        self._unzipped = 0
        main = dict(self._related("").values())["officeDocument"]
        related, book = self._related(main), fromstring(self._read(main))
        self.from_1904 = _is_set(book.find("{*}workbookPr"), "date1904")
        self._never_calculated = _is_set(book.find("{*}calcPr"), "fullCalcOnLoad")
        self.sheets: dict[str, bytes] = {}  # The XML of the visible ones, by name.
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            if sheet.get("state", "visible") == "visible":
                [link] = (value for name, value in sheet.items() if name.endswith("}id"))
                if related[link][0] == "worksheet":
                    self.sheets[sheet.attrib["name"]] = self._read(related[link][1])
        parts = {kind: path for kind, path in related.values() if path in self._parts}
        if "sharedStrings" in parts:
            self._read(parts["sharedStrings"])
        self._formats = _formats(self._read(parts["styles"])) if "styles" in parts else {}

    def marks(self, name: str) -> Marks:
        marks = Marks(xml := self.sheets[name])
        numbers = re.findall(rb'row r="([0-9]+)"', xml)
        if len(numbers) != len(set(numbers)):
            raise ValueError("a row is given twice, and calamine would drop one")
        styled = rf"""s\s*=\s*["'](?:{"|".join(self._formats)})["']""".encode()
        signs = (*_SIGNS, styled) if self._formats else _SIGNS
        if "0" in self._formats or any(re.search(sign, xml) for sign in signs):
            self._mark(marks, xml)
        return marks

    def _mark(self, marks: Marks, xml: bytes) -> None:
        number, filled_from = 0, dict[str | None, tuple[str, Place]]()
        for _, element in iterparse(io.BytesIO(xml)):
            if element.tag.endswith("}col") and _is_hidden(element, "width"):
                last = min(int(element.attrib["max"]), limits.COLUMNS)
                marks.hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
            if not element.tag.endswith("}row"):
                continue
            number, column = int(element.get("r", number + 1)), -1
            if _is_hidden(element, "ht"):
                marks.hidden_rows.add(number)
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = formulas.column_index(letters) if letters else column + 1
                if not len(cell):
                    continue
                if column >= limits.COLUMNS:
                    raise TooLarge("too_many_columns", row=number, limit=limits.COLUMNS)
                if format_ := self._formats.get(cell.get("s", "0")):
                    marks.formats[number][column] = format_
                if not cell[0].tag.endswith("}f"):
                    continue
                text, origin = cell[0].text or "", (number, column)
                if cell[0].get("t") == "shared":
                    text, origin = filled_from.setdefault(cell[0].get("si"), (text, origin))
                if formulas.is_picture(text):
                    marks.flaws[number][column] = cells.picture()
                elif self._lacks_result(cell):
                    marks.flaws[number][column] = cells.not_calculated()
                if "HYPERLINK(" in text.upper():
                    moved = number - origin[0], column - origin[1]
                    marks.link_formulas[number, column] = text, moved
            element.clear()

    def _lacks_result(self, cell: Element) -> bool:
        """Scripts that write formulas leave the result out, or put 0 in its place."""
        kind, value = cell.get("t"), cell.findtext("{*}v")
        if value == "0":
            return kind != "s" and self._never_calculated
        return value is None or (value == "" and kind != "str")

    def _related(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that a part refers to, by id."""
        folder, name = posixpath.split(path)
        links = fromstring(self._read(posixpath.join(folder, "_rels", f"{name}.rels")))
        return {
            link["Id"]: (
                posixpath.basename(link["Type"]),
                posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/").lower(),
            )
            for link in (element.attrib for element in links)
        }

    def _read(self, path: str) -> bytes:
        part = self._parts[path]
        self._unzipped += part.file_size
        if self._unzipped > limits.UNZIPPED_BYTES:
            raise TooLarge("too_much_content")
        xml = self._archive.read(part)
        if b"<!DOCTYPE" in xml[:1000]:
            raise ValueError("no workbook declares entities, and calamine would not expand them")
        return xml


def _formats(xml: bytes) -> dict[str, str]:
    """By style, the kinds of format that change what a number means."""
    styles = fromstring(xml)
    known = _BUILT_IN | {
        each.attrib["numFmtId"]: cells.kind_of_format(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    kinds = (known.get(xf.get("numFmtId", "0")) for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): kind for style, kind in enumerate(kinds) if kind}


def _is_set(element: Element | None, flag: str) -> bool:
    return element is not None and element.get(flag) in _TRUE


def _is_hidden(element: Element, size: str) -> bool:
    return _is_set(element, "hidden") or float(element.get(size) or 1) == 0
