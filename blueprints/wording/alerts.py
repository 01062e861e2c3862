"""Words for alerts: each one's name, its question, and the answers."""

from blueprints.wording.common import N_

MESSAGES = {
    "alert_changed": N_(
        "Someone has answered this, or its facts have changed. Nothing was changed. Look again."
    ),
    "cannot_answer": N_("That answer does not fit. Nothing was changed."),
    "carrier_missing": N_("Give the carrier too, before the number."),
    "parcel_of_another": N_("Another customer's parcel has this number."),
    "answer_unfit": N_("It asks another question."),
    "held": N_("Waits for an answer: %(alert)s."),
    "has_alert": N_("It has an alert."),
}

LABELS = {
    "alert": N_("Alert"),
    "answer": N_("Answer"),
    "alert.answered": N_("Alert answered"),
    # Of sales
    "alert.maybe_same": N_("May be an earlier sale"),
    "ask.maybe_same": N_(
        "If it is the same, the earlier sale becomes what this row says, and is bought once."
    ),
    "alert.maybe_canceled": N_("May have been canceled"),
    "ask.maybe_canceled": N_("A canceled or refunded row may be this sale. Look on the platform."),
    "alert.maybe_bought": N_("May have been bought already"),
    "ask.maybe_bought": N_("Look at the buyers' orders before it is bought."),
    "why.restored": N_("Restored from a backup; it may have been bought since."),
    "why.exported": N_("It comes from an export in which it was held, or already on its way."),
    "why.twin": N_("An order was reported for its twin."),
    "alert.twin_ordered": N_("Ordered under another task"),
    "ask.twin_ordered": N_("An order has turned up for an earlier try at the same sale."),
    "alert.which_is_newer": N_("Two files disagree"),
    "ask.which_is_newer": N_(
        "Nothing shows which is the newer. Look on the platform: which is right now?"
    ),
    "alert.other_half": N_("Waits for its items"),
    "ask.other_half": N_("Import the platform's file of items, which has the colours and sizes."),
    "alert.refund_asked": N_("The customer asks for a refund"),
    "ask.refund_asked": N_("The next file that says how it ended answers this too."),
    "alert.refund_unknown": N_("The customer was refunded"),
    "ask.refund_unknown": N_(
        "Only a whole refund cancels a sale. If fewer are wanted, change the draft's quantity."
    ),
    "alert.exchange_asked": N_("The customer wants an exchange"),
    "ask.exchange_asked": N_(
        "If the other goods must be bought, open the task and press Exchange."
    ),
    "alert.own_stock": N_("To send from your own stock"),
    "ask.own_stock": N_("Nothing is bought for it. Its address is on the platform."),
    "answer.parcel": N_("Save the parcel"),
    "answer.no_parcel": N_("It needs no parcel of its own"),
    "alert.new_note": N_("A new message"),
    "ask.new_note": N_("It came after the purchase was authorized. Change what it asks for."),
    "alert.unbought": N_("Failed, and still wanted"),
    "ask.unbought": N_("The customer gets nothing until this is bought again."),
    "alert.sale_changed": N_("The customer changed it"),
    "ask.sale_changed": N_("See that the supplier, or the draft, has the change."),
    "alert.canceled_after_order": N_("Canceled after it was bought"),
    "ask.canceled_after_order": N_(
        "Cancel an unpaid order on the marketplace. For a paid one, ask the supplier for a refund."
    ),
    "alert.changed_after_order": N_("Changed after it was bought"),
    "ask.changed_after_order": N_(
        "Ask the supplier to change the order, or end it and buy again. Do not pay it yet."
    ),
    # Of orders
    "alert.over_cap": N_("Above the cap"),
    "ask.over_cap": N_("This order costs more than was authorized."),
    "alert.repeated_number": N_("Repeated order number"),
    "ask.repeated_number": N_(
        "Another customer's order has this number. If it was mistyped, correct it on the order."
    ),
    "alert.cart_total": N_("One order is too small for its tasks"),
    "ask.cart_total": N_(
        "Several tasks have this number, and the marketplace's total is well below theirs."
    ),
    "alert.another_order": N_("Ordered more than once"),
    "ask.another_order": N_("The same sale has an earlier order that stands."),
    "alert.other_total": N_("Reported at another amount"),
    "ask.other_total": N_("Look at the order on the marketplace."),
    "alert.denied": N_("Its buyer says that no order was made"),
    "ask.denied": N_("Look at the order on the marketplace."),
    "alert.reported_again": N_("Reported after it was marked lapsed"),
    "ask.reported_again": N_("Look at the order on the marketplace."),
    "alert.listed_paid": N_("Paid on the marketplace"),
    "ask.listed_paid": N_("It was marked lapsed here, and the marketplace's list has it as paid."),
    "alert.listed_lapsed": N_("Canceled on the marketplace"),
    "ask.listed_lapsed": N_("It is paid here. How much did the supplier refund?"),
    "alert.listed_refund": N_("A supplier's refund of unknown size"),
    "ask.listed_refund": N_("The marketplace's list does not say how much it is for."),
    "alert.refund_closed": N_("The supplier's refund did not come"),
    "ask.refund_closed": N_("The request was closed on the marketplace, with nothing paid back."),
    "alert.list_differs": N_("Two lists disagree"),
    "ask.list_differs": N_(
        "Nothing shows which is the newer. Look on the marketplace: which is right now?"
    ),
    "refund.asked": N_("Asked for"),
    "refund.closed": N_("Request closed"),
    "refund.paid_back": N_("Paid back"),
    "refund.whole": N_("Paid back in whole"),
    # Of parcels
    "alert.no_carrier": N_("A parcel has no carrier"),
    "ask.no_carrier": N_("It stays out of the shipments file until you say."),
    "alert.shared_parcel": N_("One parcel for two customers"),
    "ask.shared_parcel": N_("Another customer's order has this tracking number."),
    "alert.second_parcel": N_("A second parcel"),
    "ask.second_parcel": N_(
        "The platform has room for one parcel here. Sending this one corrects the earlier number."
    ),
    # Answers
    "answer.same": N_("The same"),
    "answer.another": N_("Another"),
    "answer.buy": N_("To be bought"),
    "answer.canceled": N_("It was canceled"),
    "answer.drop": N_("Cancel this draft"),
    "answer.keep": N_("It is right as it stands"),
    "answer.take": N_("The file is right"),
    "answer.alone": N_("There is no such file"),
    "answer.part": N_("This much was refunded"),
    "answer.dealt_with": N_("It is dealt with"),
    "answer.read": N_("I have read it"),
    "answer.again": N_("Try again"),
    "answer.otherwise": N_("Sent by other means"),
    "answer.lapse": N_("I canceled the order"),
    "answer.ask_refund": N_("I asked the supplier for a refund"),
    "answer.wanted": N_("The customer wants it after all"),
    "answer.passed_on": N_("The supplier has the change"),
    "answer.as_ordered": N_("It stays as ordered"),
    "answer.as_recorded": N_("It is right as recorded"),
    "answer.not_ordered": N_("It was never ordered"),
    "answer.one_order": N_("They are one order"),
    "answer.take_total": N_("The other amount is right"),
    "answer.refunded": N_("Record this amount"),
    "answer.ask_again": N_("I asked again"),
    "answer.write_off": N_("Write it off"),
    "answer.carrier": N_("Save the carrier"),
    "answer.send": N_("Send it to the platform"),
    "answer.leave_out": N_("Leave it out"),
    # Given by doing something else
    "answer.ordered": N_("An order was recorded"),
    "answer.settled": N_("Settled"),
    "answer.corrected": N_("The order was corrected"),
    "answer.recorded": N_("The refund was recorded"),
    "answer.listed": N_("A later list gave the amount"),
}
