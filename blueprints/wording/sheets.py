"""Words for files and cells that cannot be read."""

from blueprints.wording.common import N_

MESSAGES = {
    # Files
    "old_excel_file": N_(
        "This is a kind of web page or XML file whose cells cannot be read. "
        "Open it in Excel or WPS, choose Save As, and save it as .xlsx."
    ),
    "password_protected": N_(
        "This file is protected by a password. Open it in Excel or WPS, remove the password, "
        "and save it as .xlsx."
    ),
    "not_a_spreadsheet": N_(
        "This file is damaged, or is not .xlsx, .xls, CSV or TSV. Open it in Excel or WPS, "
        "choose Save As, and save it as .xlsx."
    ),
    "unknown_encoding": N_(
        "This is not text in the UTF-8, GBK, Big5, Windows-1252 or UTF-16 encoding. "
        "Save it as .xlsx or as CSV UTF-8."
    ),
    "wrong_encoding": N_("This file is not in the %(name)s encoding. Choose another."),
    "no_such_encoding": N_("There is no encoding “%(name)s”. The encodings are: %(names)s."),
    "broken_quotes": N_(
        "Row %(row)s has a quotation mark that is not closed where its cell ends. "
        "Mend it, or save the file as .xlsx."
    ),
    "file_too_large": N_("The file is larger than %(limit)s MiB. Split it, or remove pictures."),
    "too_many_rows": N_("The file has more than %(limit)s rows. Split it."),
    "too_many_columns": N_("Row %(row)s has a cell beyond column %(limit)s. Delete that cell."),
    "too_much_content": N_(
        "The file holds too much to import at once. Split it, or delete unused columns and sheets, "
        "and any cell far from the table (Ctrl+End goes to it)."
    ),
    "too_many_for_xlsx": N_("An Excel sheet holds %(limit)s rows. Filter further, or export CSV."),
    # Cells
    "error_cell": N_("The cell shows the spreadsheet error %(value)s. Enter its value."),
    "date_cell": N_(
        "The spreadsheet holds this as the date %(value)s. "
        "Format the column as text and enter it again."
    ),
    "formula_not_calculated": N_(
        "This formula has no saved result. Open the file in Excel or WPS and save it as .xlsx."
    ),
    "picture_cell": N_("The cell holds a picture. Type its value in words."),
}

LABELS: dict[str, str] = {}
