"""Reading xlsx.

openpyxl's streaming mode hides merges, hidden rows and formulas that have no result, and each of
those can change what gets bought. So the cells are read here, in one pass.
"""

import re
from bisect import bisect_left, bisect_right
from decimal import Decimal
from functools import lru_cache

from models.errors import TooLarge, Unsupported
from models.sheets import limits
from models.sheets.sheet import EXACT_DIGITS, Flawed, Sheet
from models.sheets.xlsx_parts import Attributes, Package

_TRUE = ("1", "true")
_ESCAPE = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
# The formats that files name by number alone, as far as they change what a cell means.
_DATES = (*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59))
_BUILT_IN = {"9": "%", "10": "%"} | {str(number): "date" for number in _DATES}


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        main = dict(package.related("").values())["officeDocument"]
        related = package.related(main)
        self.paths: dict[str, str] = {}  # Of the visible sheets, by name.
        self.never_calculated = False
        self.from_1904 = False
        for tag, element in package.elements(main, "sheet", "calcPr", "workbookPr"):
            self.never_calculated |= element.get("fullCalcOnLoad") in _TRUE
            self.from_1904 |= element.get("date1904") in _TRUE
            if tag == "sheet" and element.get("state", "visible") == "visible":
                [link] = (value for name, value in element.items() if name.endswith(":id"))
                kind, path = related[link]
                if kind == "worksheet":
                    self.paths[element["name"]] = path
        if not self.paths:
            raise Unsupported("not_a_spreadsheet")
        if len(self.paths) > limits.SHEETS:
            raise TooLarge("too_much_content")
        parts = {kind: path for kind, path in related.values() if path in package}
        self.formats = self._formats(parts["styles"]) if "styles" in parts else {}
        self.strings = self._strings(parts["sharedStrings"]) if "sharedStrings" in parts else []

    def sheet(self, name: str) -> Sheet:
        reader = _SheetReader(self, name)
        self.package.walk(self.paths[name], reader.start, reader.end)
        reader.spread_merges()
        return reader.sheet

    def top_of(self, name: str) -> Sheet:
        """Enough of a sheet to find its header."""
        reader = _SheetReader(self, name)
        rows = reader.sheet.rows
        self.package.walk(
            self.paths[name], reader.start, reader.end, lambda: len(rows) >= limits.TOP_ROWS
        )
        return reader.sheet

    def _formats(self, path: str) -> dict[str, str]:
        """By style: "date", "%", or the zeros that a number is padded to."""
        known, styles, in_cell_styles = dict(_BUILT_IN), list[str](), False
        for tag, element in self.package.elements(path, "numFmt", "cellStyleXfs", "cellXfs", "xf"):
            if tag == "numFmt" and not styles:
                known[element["numFmtId"]] = _kind_of_format(element.get("formatCode", ""))
            elif tag != "xf":
                in_cell_styles = tag == "cellXfs"
            elif in_cell_styles:
                styles.append(known.get(element.get("numFmtId", "0"), ""))
        return {str(style): kind for style, kind in enumerate(styles) if kind}

    def _strings(self, path: str) -> list[str]:
        strings: list[str] = []
        runs = _Runs()

        def end(tag: str, text: str) -> None:
            if tag == "si":
                strings.append(runs.take())
            else:
                runs.end(tag, text)

        self.package.walk(path, lambda _tag, _attributes: None, end)
        return strings


class _Runs(list[str]):
    """The pieces of a text whose parts may differ in font."""

    def end(self, tag: str, text: str) -> None:
        if tag == "t":
            self.append(text)
        elif tag == "rPh":  # The last piece was only a guide to pronunciation.
            self.pop()

    def take(self) -> str:
        text = "".join(self)
        self.clear()
        return _unescape(text)


class _SheetReader:
    def __init__(self, book: Workbook, name: str) -> None:
        self.book, self.sheet = book, Sheet(name, list(book.paths))
        self.merges: list[str] = []
        self.number, self.column = 0, -1
        self.cells: list[str] = []
        self.cell: Attributes = {}
        self.value: str | None = None
        self.is_formula = self.is_hidden = False
        self.runs = _Runs()

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self.cell, self.value, self.is_formula = attributes, None, False
            place = attributes.get("r")
            self.column = _column(place.rstrip("0123456789")) if place else self.column + 1
        elif tag == "row":
            self.number = int(attributes.get("r", self.number + 1))
            if self.number in self.sheet.rows:
                raise ValueError("a row is given twice")
            self.cells, self.column = [], -1
            self.is_hidden = attributes.get("hidden") in _TRUE or attributes.get("ht") == "0"
        elif tag == "mergeCell":
            self.sheet.spend(4)
            self.merges.append(attributes["ref"])

    def end(self, tag: str, text: str) -> None:
        if tag == "v":
            self.value = text
        elif tag == "c":
            if shown := self._shown():
                self._put(self.cells, self.column, shown)
        elif tag == "row" and not self.cells:
            self.sheet.spend(1)
        elif tag == "row":
            self.sheet.add(self.number, self.cells)
            if self.is_hidden and self.number in self.sheet.rows:
                self.sheet.hidden.add(self.number)
        elif tag == "f":
            self.is_formula = True
        else:
            self.runs.end(tag, text)

    def spread_merges(self) -> None:
        """A merged value belongs to each row beside it that has anything of its own."""
        rows = self.sheet.rows = dict(sorted(self.sheet.rows.items()))
        numbers = list(rows)
        for merge in self.merges:
            corners = re.findall("([A-Z]+)[$]?([0-9]+)", merge.upper())
            column, first, last = _column(corners[0][0]), int(corners[0][1]), int(corners[-1][1])
            value = "".join(rows.get(first, [])[column : column + 1])
            spanned = range(bisect_left(numbers, first), bisect_right(numbers, last))
            if not value or len(spanned) < 2:
                continue
            for number in numbers[spanned.start : spanned.stop]:
                self.sheet.spend(max(1, column - len(rows[number])), len(value))
                self._put(rows[number], column, value)
                self.sheet.merged.add((number, column))

    def _put(self, cells: list[str], column: int, text: str) -> None:
        if column >= limits.COLUMNS:
            raise TooLarge("too_many_columns", row=self.number, limit=limits.COLUMNS)
        if column >= len(cells):
            cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def _shown(self) -> str:
        kind, value = self.cell.get("t", "n"), self.value
        if self.is_formula:
            # Scripts that write formulas leave the result out, or put 0 in its place.
            missing = value is None or (value == "" and kind != "str")
            if missing or (value == "0" and kind != "s" and self.book.never_calculated):
                return Flawed("=", "formula_not_calculated")
        if self.runs:
            return self.runs.take()
        if not value:
            return ""
        match kind:
            case "s":
                return self.book.strings[int(value)]
            case "n":
                return self._number(value, self.book.formats.get(self.cell.get("s", "0"), ""))
            case "b":
                return "TRUE" if value in _TRUE else "FALSE"
            case "e":
                return Flawed(value, "error_cell")
            case "d":
                return Flawed(value, "date_cell")
        return _unescape(value)

    def _number(self, stored: str, format_: str) -> str:
        # Any further digits are binary noise, or an id's lost end.
        number = Decimal(f"{float(stored):.{EXACT_DIGITS}g}")
        if not number.is_finite():
            return Flawed(stored, "error_cell")
        if number.adjusted() >= EXACT_DIGITS:
            return Flawed(f"{number:.5E}", "rounded_by_spreadsheet")
        if format_ == "date":
            return Flawed(_date(float(stored), self.book.from_1904), "date_cell")
        if format_ == "%":
            return f"{number.scaleb(2):f}%"
        return f"{number:f}".zfill(len(format_))


def _kind_of_format(code: str) -> str:
    code = _LITERALS.sub("", code[:255]).partition(";")[0].strip()
    if re.search("[dmyhs]", code, re.IGNORECASE) and "standard" not in code.lower():
        return "date"
    if "%" in code:
        return "%"
    return code if re.fullmatch("0{2,64}", code) else ""


def _date(serial: float, from_1904: bool) -> str:
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    try:
        moment = from_excel(serial, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
    except (OverflowError, ValueError):
        return f"{serial:.{EXACT_DIGITS}g}"
    return str(moment).removesuffix(" 00:00:00")


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError("not a column")
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def _unescape(text: str) -> str:
    """_x000D_ stands for a UTF-16 code unit."""

    def decode(escapes: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")

    return _ESCAPE.sub(decode, text) if "_x" in text else text
