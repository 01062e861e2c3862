"""Words for spreadsheets."""

from blueprints.wording.common import N_

MESSAGES = {
    # Files
    "no_file": N_("Choose a file, or paste some cells."),
    "no_rows": N_("There is no row to import. Put one purchase on each row, under the headings."),
    "old_excel_file": N_(
        "This is an old .xls file, or a web page saved as one. Open it in Excel or WPS, "
        "choose Save As, and save it as .xlsx."
    ),
    "password_protected": N_(
        "This file is protected by a password. Open it in Excel or WPS, remove the password, "
        "and save it as .xlsx."
    ),
    "not_a_spreadsheet": N_(
        "This file is damaged, or is not .xlsx, CSV or TSV. Open it in Excel or WPS, "
        "choose Save As, and save it as .xlsx."
    ),
    "unknown_encoding": N_(
        "This is not text in the UTF-8, GBK or UTF-16 encoding. Save it as .xlsx or as CSV UTF-8."
    ),
    "broken_quotes": N_(
        "Row %(row)s has a quotation mark that is not closed where its cell ends. "
        "Mend it, or save the file as .xlsx."
    ),
    "second_header": N_(
        "Row %(row)s starts another table with different columns. Import each table by itself."
    ),
    "file_too_large": N_("The file is larger than %(limit)s MiB. Split it, or remove pictures."),
    "too_many_rows": N_("The file has more than %(limit)s rows. Split it."),
    "too_many_columns": N_("Row %(row)s has a cell beyond column %(limit)s. Delete that cell."),
    "too_much_content": N_(
        "The file holds too much to import at once. Split it, or delete unused columns and sheets."
    ),
    "too_much_to_index": N_(
        "The titles, goods IDs and references come to %(length)s characters, "
        "and one import takes %(limit)s. Split the file."
    ),
    "import_too_slow": N_(
        "This import was keeping other people's changes waiting, so it was undone. "
        "Nothing was imported. Split the file, or try again at a quieter time."
    ),
    "upload_gone": N_(
        "This file is no longer kept: it was imported, discarded or left too long. "
        "Look at the recent imports, or choose it again."
    ),
    "too_many_for_xlsx": N_("An Excel sheet holds %(limit)s rows. Filter further, or export CSV."),
    "no_such_sheet": N_("There is no visible sheet “%(name)s”. The sheets are: %(sheets)s."),
    "no_such_column": N_("There is no column “%(name)s”. The columns are: %(columns)s."),
    "no_such_meaning": N_("“%(name)s” is not one of: %(meanings)s."),
    # What the user must settle
    "import_unsettled": N_("Some questions about this file are open. Nothing was imported."),
    "invalid_rows": N_("Rows with errors: %(count)s. Nothing was imported."),
    "which_sheet": N_("Several sheets could be the list: %(sheets)s. Say which to import."),
    "no_goods_column": N_(
        "No column heading was recognised as the title or the goods. Say which column is which."
    ),
    "which_price": N_("Is column %(column)s the cap for one unit, or for the whole row?"),
    "whose_total": N_(
        "Column %(column)s is often what your customer paid. Is it the most that you will pay?"
    ),
    "which_variant": N_("Does column %(column)s hold the colour, the size or both?"),
    "two_columns": N_("Columns %(columns)s give the same field (%(fields)s). Keep one."),
    "goods_disagree": N_(
        "Columns %(columns)s do not name the same goods in row %(row)s. "
        "One may be your own listing: keep the supplier's."
    ),
    "hidden_rows": N_("Hidden or filtered out: row %(rows)s. Should such rows be imported?"),
    "blank_references": N_(
        "Some rows have a reference, but not row %(rows)s. "
        "Does such a row belong to the order above it?"
    ),
    "has_a_column": N_("A column already gives this. Ignore the column, or drop the value."),
    # Rows
    "error_cell": N_("The cell shows the spreadsheet error %(value)s. Enter its value."),
    "date_cell": N_(
        "The spreadsheet holds this as the date %(value)s. "
        "Format the column as text and enter it again."
    ),
    "formula_not_calculated": N_(
        "This formula has no saved result. Open the file in Excel or WPS and save it again."
    ),
    "merged_amount": N_("%(value)s is merged over several rows. Give each row its own value."),
    "cannot_split": N_(
        "“%(value)s” is not clearly one colour and one size. "
        "Write it as 黑色,M, or as 无,M if it has no colour."
    ),
    "surplus_cells": N_(
        "This row has %(cells)s cells under %(headings)s headings, so they may have slipped. "
        "Put quotation marks around a value that holds a comma."
    ),
    "twin_row": N_(
        "Row %(row)s has the same reference, goods, colour and size. Make them one row."
    ),
    "duplicate": N_("Already task %(task)s (%(task_status)s)."),
    "duplicate_differs": N_(
        "Already task %(task)s (%(task_status)s), but the quantity or cap differs: "
        "%(here)s in the file, %(there)s in the task."
    ),
    "duplicate_abandoned": N_("Was task %(task)s (%(task_status)s)."),
    "duplicate_perhaps": N_(
        "May be task %(task)s (%(task_status)s), which was imported without its colour or size."
    ),
    "duplicate_recent": N_("Has no reference, and equals task %(task)s."),
}

LABELS = {
    "task.imported": N_("Draft imported"),
    "import_number": N_("Import"),
    # What a column can mean, where that is not a field's own label
    "column.ignore": N_("Ignore"),
    "column.goods": N_("Goods ID or link"),
    "column.total_price_cap": N_("Cap for the whole row"),
    "column.unit_price_cap": N_("Cap per unit"),
    "column.color_size": N_("Split: colour, then size"),
    "column.size_color": N_("Split: size, then colour"),
}
