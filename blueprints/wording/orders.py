"""Words for orders."""

from blueprints.wording.common import N_

MESSAGES = {
    # Orders
    "orders_changed": N_("Some orders cannot be changed as they stand. Nothing was changed."),
    "order_changed": N_("Its order has been changed since you saw it."),
    "settle_first": N_("It needs review. Settle it first."),
    "may_still_submit": N_("The buyer may still submit this order. Wait until %(until)s."),
    "has_paid_order": N_("This task has a paid order, so it can only be settled as ordered."),
    "group_changed": N_(
        "Nothing was marked: what %(buyer)s has to pay has changed. "
        "It is now ¥%(total)s, for orders: %(count)s."
    ),
    "bought_again": N_("Its sale has another task now, %(twin)s."),
    "task_has_number": N_("Its task has another order with this number. Mark this one lapsed."),
    "too_many_numbers": N_("Search for at most %(limit)s numbers at a time."),
    # Shipping
    "not_a_tracking_number": N_("A tracking number has digits, and may have letters."),
    "several_tracking_numbers": N_("This text has several numbers. Paste just one parcel's."),
    "parcel_known": N_("The order has this parcel already."),
    "order_is_over": N_("This order has lapsed or was refunded, so it takes no parcel."),
    "no_new_parcels": N_("Every parcel is in an earlier file, so no new file was made."),
    "template_empty": N_("This file has no headings."),
    "template_incomplete": N_(
        "The platform's template needs a column for the reference and one for the tracking number."
    ),
    # What the marketplace's list says of an order
    "amount_changed": N_("The amount changes from ¥%(old)s to ¥%(new)s."),
    "left_to_an_admin": N_("Payments and refunds are recorded when an admin imports the list."),
    "listed_over_cap": N_("That is above its cap of ¥%(cap)s."),
    "listed_behind": N_("It is paid here, and stays so."),
    "listed_unpaid": N_("It is lapsed here, and stays so. Do not pay it without correcting that."),
    "listed_paid": N_("It was marked lapsed here, so its task goes to review."),
    "listed_lapsed": N_("It is paid here. Record its refund, or correct it."),
    "listed_refund": N_("The list does not say how much was refunded. Record that on the order."),
    "list_differs": N_("An earlier list says otherwise, and nothing shows which is the newer."),
    "list_is_older": N_("This list only repeats what was said before a later change."),
    "request_closed": N_("The request was closed, so its ¥%(total)s is no longer owed."),
    "number_shared": N_(
        "%(count)s tasks have this number, for ¥%(total)s together. "
        "The list's amounts do not fit that, so none is changed."
    ),
    "rows_disagree": N_("Its rows differ in amount or refund, so that is left for you to record."),
    "with_row": N_("It is read together with row %(row)s, of the same order."),
    "status_skipped": N_("Rows with this status are passed over."),
    "nobody_authorized": N_("No task has order %(number)s."),
    "fits": N_("It fits %(task)s, which needs review."),
    "dismissed_earlier": N_("Nobody authorized it, and it was dismissed."),
    # Refunds
    "refund_needs_payment": N_("Only a paid order can have a refund."),
    "refund_above_total": N_("This is more than the order's total of ¥%(total)s."),
}

LABELS = {
    # What to know before paying an order
    "flag.shared_number": N_("One order with another task"),
    "flag.unexpected": N_("Made without permission"),
    "flag.late": N_("Reported late"),
    "flag.odd_number": N_("Not like an order number"),
    "flag.past_deadline": N_("Past its deadline"),
    "flag.no_parcel_yet": N_("No parcel after a day"),
    # The marketplace's list: what a status means, and what a row does
    "kind.orders": N_("The marketplace's list of orders"),
    "order_status": N_("Order status"),
    "refund_status": N_("Refund status"),
    "progress.nothing": N_("Says nothing of payment or refund"),
    "progress.unpaid": N_("Unpaid"),
    "progress.lapsed": N_("Lapsed"),
    "progress.paid": N_("Paid"),
    "progress.shipped": N_("Shipped"),
    "progress.refund_asked": N_("Refund asked for"),
    "progress.part_refunded": N_("Refunded, perhaps in part"),
    "progress.refunded": N_("Refunded"),
    "progress.skip": N_("Pass over these rows"),
    "effect.order_unknown": N_("Nobody authorized it"),
    "effect.order_flagged": N_("Flagged"),
    "effect.order_refunded": N_("Refunded"),
    "effect.order_refund_asked": N_("Refund asked for"),
    "effect.order_lapsed": N_("Lapsed"),
    "effect.order_left": N_("Left as it is"),
    "effect.order_shipped": N_("Shipped"),
    "effect.order_paid": N_("Paid"),
    "effect.order_amount": N_("Amount recorded"),
    "effect.order_same": N_("No change"),
    # Tabs
    "tab.review": N_("To review"),
    "tab.pay": N_("To pay"),
    "tab.ship": N_("To ship"),
    "tab.refunds": N_("Refunds"),
    "tab.all": N_("All"),
    "tab.search": N_("Search"),
    # Shipping
    "shipping.AWAITED": N_("Not shipped"),
    "shipping.UNTRACKED": N_("Shipped, with no tracking number"),
    "shipping.TRACKED": N_("Shipped"),
    "shipping.NOT_NEEDED": N_("Needs no parcel"),
    # Fields
    "carrier": N_("Carrier"),
    "tracking_number": N_("Tracking number"),
    "refund_asked": N_("Refund asked for"),
    "refunded": N_("Refunded"),
    "cart_refund": N_("Refunded on the whole order, which has several tasks"),
    "delivery": N_("Delivery"),
    "orders": N_("Orders"),
    "parcels": N_("Parcels"),
    "other_total": N_("Other amount reported"),
    "doubt": N_("Flag"),
    # Why a task failed, or needs review
    "reason.lapsed": N_("Its order lapsed unpaid."),
    "reason.refunded": N_("Its order was refunded in whole."),
    "reason.late_order": N_("An order was reported after the task had its answer."),
    "reason.lapsed_order": N_("The buyer reported an order that had been marked lapsed."),
    "reason.late_report": N_("A buyer reported late, and named no order."),
    "reason.listed_paid": N_("The marketplace's list has its lapsed order as paid."),
    # Audit actions
    "task.dealt_with": N_("Changed sale dealt with"),
    "order.confirmed": N_("Order confirmed as recorded"),
    "order.unknown": N_("Orders found that nobody authorized"),
    "order.dismissed": N_("Orders dismissed"),
    "order.undismissed": N_("Dismissal undone"),
    "shipments.made": N_("Shipments file made"),
    "shipments.template_set": N_("Shipments template set"),
    "task.refunded": N_("Refunded in whole"),
    "task.ordered": N_("Order recorded"),
    "task.not_ordered": N_("Settled as not ordered"),
    "task.paid": N_("Marked paid"),
    "task.order_lapsed": N_("Marked lapsed"),
    "task.order_reopened": N_("Marked unpaid"),
    "task.order_changed": N_("Order changed"),
    "task.unexpected_order": N_("Unexpected order recorded"),
}
