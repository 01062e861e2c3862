"""The text of a cell, as its sheet shows it."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from math import isfinite

from models.sheets import formulas
from models.sheets.sheet import EXACT_DIGITS, Flawed, Sheet

_ERROR_VALUE = "#(?:N/A|NAME[?]|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|#{4,})"
_FORMULA_STARTS = tuple("=+-@＝＋－＠'")
_GUARDED = r"""(?s)'([=+\-@＝＋－＠'#].*|[0-9][0-9-]*)|="([^"]*)\""""
_LITERALS = r'"[^"]*"|[\\_*].|\[[^\]]*\]'


def guard(text: str) -> str:
    """CSV has no types, so an apostrophe keeps a spreadsheet from running text as a formula."""
    is_error = text.startswith("#") and re.fullmatch(_ERROR_VALUE, text)
    return f"'{text}" if is_error or text.startswith(_FORMULA_STARTS) else text


def from_text(sheet: Sheet, number: int, row: list[str]) -> list[str]:
    """A row of a file that has no types, as a spreadsheet would open it."""
    for column, text in enumerate(row):
        if not text.startswith(("'", "=", "#")):
            continue
        if re.fullmatch(_ERROR_VALUE, text):
            row[column] = Flawed(text, "error_cell")
        elif guarded := re.fullmatch(_GUARDED, text):  # By `guard`, or as '0123 or ="0123".
            row[column] = guarded[1] or guarded[2]
        elif link := text.startswith("=") and formulas.link(text[1:]):
            sheet.link((number, column), link.target)
            row[column] = link.text
        else:
            row[column] = string(text)
    return row


def string(text: str) -> str:
    """WPS gives a picture in a cell its own formula as a value."""
    return picture() if text.startswith("=") and formulas.is_picture(text[1:]) else text


def picture() -> Flawed:
    return Flawed("=DISPIMG()", "picture_cell")


def not_calculated() -> Flawed:
    return Flawed("=", "formula_not_calculated")


def number(value: float, format_: str = "") -> str:
    """`format_` is from `kind_of_format`."""
    if not isfinite(value):
        return Flawed(str(value), "error_cell")
    # Any further digits are binary noise, or an id's lost end.
    digits = f"{value:.{EXACT_DIGITS}g}"
    if "e+" in digits:
        return Flawed(f"{value:.5E}", "rounded_by_spreadsheet")
    if format_ == "%":
        return f"{Decimal(digits).scaleb(2):f}%"
    return (f"{Decimal(digits):f}" if "e" in digits else digits).zfill(len(format_))


def moment(value: object) -> Flawed:
    return Flawed(str(value).removesuffix(" 00:00:00"), "date_cell")


def serial_date(days: float, from_1904: bool) -> Flawed:
    start = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30")
    try:
        value = start + timedelta(seconds=round(days * 86_400))
    except (OverflowError, ValueError):
        return moment(number(days))
    return moment(value.time() if 0 <= days < 1 else value)


def kind_of_format(code: str) -> str:
    """What a number format does to a number's meaning: "%", the zeros that pad it, or nothing."""
    code = re.sub(_LITERALS, "", code[:255]).partition(";")[0].strip()
    if "%" in code:
        return "%"
    return code if re.fullmatch("0{2,64}", code) else ""
