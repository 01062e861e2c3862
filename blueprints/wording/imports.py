"""Words for spreadsheets."""

from blueprints.wording.common import N_

MESSAGES = {
    # Files
    "no_file": N_("Choose a file, or paste some cells."),
    "no_rows": N_("There is no row to import. Put one purchase on each row, under the headings."),
    "second_header": N_(
        "Row %(row)s starts another table with different columns. Import each table by itself."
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
    "merged_amount": N_("%(value)s is merged over several rows. Give each row its own value."),
    "cannot_split": N_(
        "“%(value)s” is not clearly one colour and one size. "
        "Write it as 黑色,M, or as 无,M if it has no colour."
    ),
    "surplus_cells": N_(
        "This row has %(cells)s cells under %(headings)s headings, so they may have slipped. "
        "Put quotation marks around a value that holds a comma."
    ),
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
