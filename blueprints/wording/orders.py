"""Words for orders."""

from blueprints.wording.common import N_

MESSAGES = {
    # Orders
    "orders_changed": N_("Some orders cannot be changed as they stand. Nothing was changed."),
    "order_changed": N_("Its order has been changed since you saw it."),
    "settle_first": N_("It needs review. Settle it first."),
    "may_still_submit": N_("The buyer may still submit this order. Wait until %(until)s."),
    "has_paid_order": N_("This task has a paid order, so it can only be settled as ordered."),
}

LABELS = {
    # What to know before paying an order
    "flag.over_cap": N_("Above the cap"),
    "flag.repeated_number": N_("Repeated order number"),
    "flag.unexpected": N_("Made without permission"),
    "flag.another_order": N_("Ordered more than once"),
    # Audit actions
    "task.ordered": N_("Order recorded"),
    "task.not_ordered": N_("Settled as not ordered"),
    "task.paid": N_("Marked paid"),
    "task.order_lapsed": N_("Marked lapsed"),
    "task.order_reopened": N_("Marked unpaid"),
    "task.order_changed": N_("Order changed"),
    "task.unexpected_order": N_("Unexpected order recorded"),
}
