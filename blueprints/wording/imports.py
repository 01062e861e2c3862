"""Words for importing."""

from blueprints.wording.common import N_

MESSAGES = {
    # Files
    "no_file": N_("Choose a file, or paste some cells."),
    "no_rows": N_("There is no row to import. Put one item on each row, under the headings."),
    "too_many_files": N_("Choose at most %(limit)s files at once."),
    "too_much_to_index": N_(
        "The titles, goods IDs and references come to %(length)s characters, "
        "and one import takes %(limit)s. Split the file."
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
    "which_encoding": N_(
        "The file does not say what its encoding is. Read as %(encoding)s, it has “%(value)s”. "
        "Choose the encoding in which its text is right."
    ),
    "rows_above_header": N_(
        "The headings seem to be in row %(row)s, but row %(rows)s looks like one to import, "
        "and would not be read. Say which row has the headings."
    ),
    "no_needed_column": N_(
        "No column was recognised as any of these: %(fields)s. Say which column is which."
    ),
    "is_order_list": N_(
        "Order %(number)s is one that you bought, so this looks like the marketplace's list of "
        "your orders. It belongs on Orders, under “Import the marketplace's list”."
    ),
    "is_of_orders": N_(
        "This looks like the marketplace's list of your orders. It belongs on Orders, or in "
        "“buygate order import”. If it is something else, say so with --kind."
    ),
    "is_of_products": N_(
        "This looks like a list of products. "
        "Import it with “buygate product import”, or say with --kind what else it is."
    ),
    "whose_amount": N_(
        "Column %(column)s has the same amount on each line of an order. "
        "Is that each line's amount, or the whole order's?"
    ),
    "whose_price": N_(
        "Column %(column)s is often what your customer paid. Is it the most to pay for one unit?"
    ),
    "which_store": N_("Which store is this file from?"),
    "no_such_store": N_("There is no store %(name)s."),
    "which_split": N_("Which part of “%(value)s” is the colour, and which the size?"),
    "looks_like_refund": N_("Column %(column)s speaks of canceling or refunds. Should it be read?"),
    "looks_like_shipping": N_("Column %(column)s speaks of shipping. Should it be read?"),
    "looks_like_tracking": N_("Column %(column)s looks like tracking numbers. Should it be read?"),
    "looks_like_carrier": N_("Column %(column)s looks like a carrier. Should it be read?"),
    "looks_like_paid": N_("Column %(column)s looks like an amount paid. Should it be read?"),
    "looks_like_marketplace": N_("Column %(column)s names a platform. Is that where to buy?"),
    "looks_like_title": N_("Column %(column)s looks like a title. Should it be read?"),
    "which_price": N_("Is column %(column)s the cap for one unit, or for the whole row?"),
    "whose_total": N_(
        "Column %(column)s is often what your customer paid. Is it the most that you will pay?"
    ),
    "whose_link": N_(
        "Column %(column)s may be your own listing. Is it the supplier's goods, to be bought?"
    ),
    "which_variant": N_("Does column %(column)s hold the colour, the size or both?"),
    "looks_like_goods": N_("Column %(column)s looks like links to goods. Should it be read?"),
    "looks_like_variant": N_("Column %(column)s looks like a variant. Should it be read?"),
    "looks_like_quantity": N_("Column %(column)s looks like a quantity. Should it be read?"),
    "looks_like_reference": N_("Column %(column)s looks like an order number. Should it be read?"),
    "looks_like_status": N_("Column %(column)s looks like a status. Should it be read?"),
    "looks_like_name": N_("Column %(column)s looks like a name. Is it part of the address?"),
    "looks_like_phone": N_(
        "Column %(column)s looks like a phone number. Is it part of the address?"
    ),
    "looks_like_address": N_("Column %(column)s looks like a place. Is it part of the address?"),
    "hidden_column": N_("Column %(column)s is hidden, and may be out of date. Should it be read?"),
    "two_columns": N_("Columns %(columns)s give the same field (%(fields)s). Keep one."),
    "goods_disagree": N_(
        "Columns %(columns)s do not name the same goods in row %(row)s. "
        "One may be your own listing: keep the supplier's."
    ),
    "which_status": N_("What does the status “%(value)s” mean?"),
    "blank_status": N_("Some rows have no status. What does a blank one mean?"),
    "hidden_rows": N_("Hidden or filtered out: row %(rows)s. Should such rows be imported?"),
    "blank_references": N_(
        "Some rows have a reference, but not row %(rows)s. "
        "Does such a row belong to the order above it?"
    ),
    "has_a_column": N_("A column already gives this. Ignore the column, or drop the value."),
    # What the user is told
    "list_without_status": N_("This list has no statuses, so it marks no order as paid or lapsed."),
    "list_without_tracking": N_(
        "This list has shipped orders and no column of tracking numbers, so it brings no parcel."
    ),
    "time_not_read": N_(
        "In column %(column)s, “%(value)s” is not read as a time. Write it as 2026-08-04 09:30."
    ),
    # Rows
    "needs_source": N_("Its product needs a source."),
    "no_item": N_("It names no item."),
    "order_skipped": N_("Its status is one to pass over."),
    "nothing_above": N_("“%(value)s” means the value above, and there is none."),
    "row_hidden": N_("It is hidden or filtered out."),
    "second_header": N_(
        "Row %(row)s starts another table with different columns. Import each table by itself."
    ),
    "merged_amount": N_("%(value)s is merged over several rows. Give each row its own value."),
    "surplus_cells": N_(
        "This row has %(cells)s cells under %(headings)s headings, so they may have slipped. "
        "Put quotation marks around a value that holds a comma."
    ),
}

LABELS = {
    "task.imported": N_("Draft imported"),
    "import.recorded": N_("File imported"),
    "import_number": N_("Import"),
    "kind.sales": N_("Sales"),
    "kind.purchases": N_("Purchase list"),
    # What a column can mean, where that is not a field's own label
    "column.ignore": N_("Ignore"),
    "column.goods": N_("Supplier's goods"),
    "column.total_price_cap": N_("Cap for the whole row"),
    "column.unit_price_cap": N_("Cap per unit"),
    "column.color_size": N_("Split: colour, then size"),
    "column.size_color": N_("Split: size, then colour"),
    "column.title_variant": N_("Title - variant as sold"),
    "column.canceled_at": N_("Time of cancellation"),
    "line_amount": N_("Amount of the line"),
    "order_amount": N_("Amount of the whole order"),
    "amount_added": N_("Added to the amount"),
    "amount_deducted": N_("Taken off the amount"),
    "column.currency": N_("Currency"),
    "column.store": N_("Store"),
    "new_store": N_("Name of a new store"),
    "fee": N_("Platform's fee"),
    "customer_refunded": N_("Refunded to the customer"),
    "column.sold_at": N_("Time of the sale"),
    "column.paid_at": N_("Time of payment"),
    "column.shipped_at": N_("Time of shipping"),
    "column.changed_at": N_("Time of another event"),
    "column.ship_by": N_("Time to ship by"),
    "listing": N_("Your own listing's ID"),
    "sale_price": N_("Price sold at, per unit"),
    "sale_status": N_("Sale's status"),
    "after_sales_status": N_("After-sales status"),
    "shipping_status": N_("Shipping status"),
    # What a sale's status can ask for
    "action.buy": N_("Buy it"),
    "action.unpaid": N_("Skip: not paid yet"),
    "action.skip": N_("Skip: shipped, bought"),
    "action.exchange": N_("Exchange or reshipment"),
    "action.refund_asked": N_("Wait: refund asked for"),
    "action.refund": N_("Refunded, whole or in part"),
    "action.cancel": N_("Cancel: closed, all refunded"),
    "progress.refund_closed": N_("Refund closed or refused"),
    "carrier_or_other": N_("Carrier, or “Other”"),
    "shipped_on": N_("Day of shipping"),
    # What a row does
    "effect.error": N_("Error"),
    "effect.left_out": N_("Left out"),
    "effect.passed_over": N_("Passed over"),
    "effect.stopped": N_("Stopped"),
    "effect.changed": N_("Changed"),
    "effect.held": N_("Held"),
    "effect.differs": N_("Known but different"),
    "effect.incomplete": N_("New but not ready"),
    "effect.new": N_("New"),
    "effect.filled": N_("Known and filled in"),
    "effect.known": N_("Known"),
    "effect.not_to_buy": N_("Not to buy"),
}
