"""Words for sales: what a row does to them, and why a task waits or has stopped."""

from blueprints.wording.common import N_

MESSAGES = {
    # Known rows
    "duplicate": N_("Already task %(task)s (%(task_status)s)."),
    "duplicate_fills": N_("Fills in blanks of draft %(task)s."),
    "duplicate_differs": N_(
        "Already task %(task)s (%(task_status)s), which stays as it is: "
        "%(here)s in the file, %(there)s in the task."
    ),
    "duplicate_older": N_(
        "Already task %(task)s (%(task_status)s), which stays as it is. This file only repeats "
        "what was said before a later change: %(fields)s."
    ),
    "duplicate_abandoned": N_("Was task %(task)s (%(task_status)s)."),
    "duplicate_canceled": N_(
        "Task %(task)s was stopped when the customer canceled, yet this row is still to be bought. "
        "If they want it after all, buy it again."
    ),
    "duplicate_row": N_("The same line as row %(row)s."),
    # Doubtful rows
    "held_beside": N_("May be task %(task)s (%(task_status)s) in other words. An admin decides."),
    "held_repeat": N_("May be row %(row)s again. An admin decides."),
    "not_canceled": N_("Its sale is not canceled. Nothing was changed."),
    # Changed and stopped sales
    "changed_draft": N_("Changes draft %(task)s: %(fields)s."),
    "changed_authorized": N_("Sends task %(task)s back to Draft, and changes: %(fields)s."),
    "changed_late": N_("Too late to change task %(task)s, so its order is flagged: %(fields)s."),
    "changed_sale": N_("Changes the sale of task %(task)s: %(fields)s."),
    "wanted_again": N_("The customer wants it after all, so task %(task)s is a draft again."),
    "stopped_draft": N_("No longer to be bought: cancels draft %(task)s."),
    "stopped_authorized": N_("No longer to be bought: revokes and cancels task %(task)s."),
    "stopped_late": N_("The customer canceled, so the order of task %(task)s is flagged."),
    "status_skip": N_("Not to be bought."),
    "status_unpaid": N_("The customer has not paid yet."),
    "status_cancel": N_("Closed, or refunded."),
    "status_buy": N_("Not to be bought."),
    "status_gift": N_("Its product needs nothing bought."),
    "status_exchange": N_("Not to be bought."),
    "status_refund": N_("Closed, or refunded."),
    "status_refund_asked": N_("Closed, or refunded."),
    # After the sale
    "nothing_to_buy": N_("This sale needs nothing bought. Nothing was changed."),
    "cannot_send_again": N_(
        "Its sale is canceled, has an alert, or has a purchase that is not yet paid."
    ),
    "refund_above_sale": N_("This is more than the sale's ¥%(total)s."),
    # Why a draft cannot be authorized
    "address_masked": N_("The address is masked. It waits for the whole one."),
    "address_queried": N_("Nothing was saved. Look again: another address may have been pasted."),
    "address_differs": N_("Order %(reference)s shows %(shown)s, which is not this address."),
    "address_repeated": N_("Order %(other)s has the very address given for %(reference)s."),
    "address_not_wanted": N_("The order %(reference)s waits for no address. Nothing was saved."),
    "not_an_address": N_("No parcel could reach what is given for order %(reference)s."),
    "address_of_two": N_("Two stores have an order %(reference)s. Paste its address by itself."),
    "too_many_stores": N_("A project can have at most %(limit)s stores."),
    "address_missing": N_("It has no address that a parcel could reach."),
    "outdated": N_("Its sale has changed since. Run `buygate check`."),
    "source_sold_out": N_("Sold out. Change the source, or say that it is back, on Products."),
    "source_delisted": N_("Delisted. Change the source, or say that it is back, on Products."),
    "source_price_too_high": N_(
        "The price has risen. Change the source or its cap, or say that it is back, on Products."
    ),
}

LABELS = {
    "pasted": N_("The whole address"),
    "line": N_("Line"),
    "sku": N_("SKU"),
    "ship_by": N_("Time to ship by"),
    "sold_variant": N_("Variant sold"),
    "sale_amount": N_("Sale amount"),
    "trouble": N_("Source"),
    "warnings": N_("Warnings"),
    "warning.customer_canceled": N_("The customer canceled"),
    "warning.sale_changed": N_("The customer changed the order"),
    "warning.new_address": N_("New address"),
    "warning.new_quantity": N_("New quantity"),
    "warning.new_variant": N_("Another variant"),
    "trouble.sold_out": N_("Sold out"),
    "trouble.delisted": N_("Delisted"),
    "trouble.price_too_high": N_("Price too high"),
    "sale.canceled": N_("The customer canceled"),
    "sale.returned": N_("Return recorded"),
    "store.saved": N_("Store saved"),
    "task.refreshed": N_("Brought up to date"),
    "task.passed_on": N_("The supplier has the change"),
    "task.resend": N_("Draft created, to send again"),
    "task.exchange": N_("Draft created, for an exchange"),
    "reason.has_alert": N_("It was called back to wait for an answer."),
    "reason.has_obstacle": N_("It was called back, since it could no longer be bought."),
    # Histories have these, from before there were alerts.
    "reason.doubt_order": N_("It may be this earlier line of the same order, in other words:"),
    "reason.doubt_repeat": N_("Its file had the same line twice. The other is:"),
    "reason.doubt_reworded": N_("It may be this earlier sale, in other words:"),
    "reason.doubt_list": N_("It may be this earlier row of its list, after an edit:"),
    "reason.doubt_same_goods": N_("This task of the same order has the same goods:"),
    "reason.doubt_export": N_("It comes from an export in which it was already on its way."),
    "reason.variant_changed": N_("Check the colour and size. The customer now wants:"),
    "reason.maybe_canceled": N_("A canceled row of a sales file may be this sale."),
    "reason.same_sale": N_("An admin found that it is an earlier sale."),
    "reason.customer_canceled": N_("The customer canceled."),
    "reason.sale_changed": N_("The customer changed the order."),
    "reason.not_needed": N_("The sales file says that it is no longer to be bought."),
    "reason.source_marked": N_("A buyer could not buy these goods for another task."),
    # Audit actions
    "task.sale_changed": N_("Sale changed after permission to submit"),
    "task.wanted": N_("The customer wants it after all"),
    "task.source_marked": N_("Waits for its source"),
    "task.source_back": N_("Its source is back"),
    "project.accounted_for": N_("Purchases since the backup accounted for"),
    "source.marked": N_("Source marked"),
    "source.back": N_("Source is back"),
}
