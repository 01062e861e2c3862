"""Words for orders."""

from blueprints.wording.common import N_

MESSAGES = {
    # Orders
    "orders_changed": N_("Some orders cannot be changed as they stand. Nothing was changed."),
    "order_changed": N_("Its order has been changed since you saw it."),
    "settle_first": N_("It needs review. Settle it first."),
    "may_still_submit": N_("The buyer may still submit this order. Wait until %(until)s."),
    "has_paid_order": N_("This task has a paid order, so it can only be settled as ordered."),
    "refund_needs_payment": N_("Only a paid order can have a refund."),
    "refund_above_total": N_("This is more than the order's total of ¥%(total)s."),
}

LABELS = {
    # What to know before paying an order
    "flag.over_cap": N_("Above the cap"),
    "flag.repeated_number": N_("Repeated order number"),
    "flag.unexpected": N_("Made without permission"),
    "flag.another_order": N_("Ordered more than once"),
    "flag.late": N_("Reported late"),
    "flag.other_total": N_("Reported at another amount"),
    "flag.denied": N_("Its buyer says that no order was made"),
    "flag.reported_again": N_("Reported after it was marked lapsed"),
    # Fields
    "other_total": N_("Other amount reported"),
    "doubt": N_("Flag"),
    # Why a task failed, or needs review
    "reason.lapsed": N_("Its order lapsed unpaid."),
    "reason.refunded": N_("Its order was refunded in whole."),
    "reason.late_order": N_("An order was reported after the task had its answer."),
    "reason.lapsed_order": N_("The buyer reported an order that had been marked lapsed."),
    "reason.late_report": N_("A buyer reported late, and named no order."),
    # Audit actions
    "task.refunded": N_("Refunded in whole"),
    "task.ordered": N_("Order recorded"),
    "task.not_ordered": N_("Settled as not ordered"),
    "task.paid": N_("Marked paid"),
    "task.order_lapsed": N_("Marked lapsed"),
    "task.order_reopened": N_("Marked unpaid"),
    "task.order_changed": N_("Order changed"),
    "task.unexpected_order": N_("Unexpected order recorded"),
}
