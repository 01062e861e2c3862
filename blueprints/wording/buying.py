"""Words for batches, authorizations and buyers."""

from blueprints.wording.common import N_

MESSAGES = {
    "start_dropped": N_("The request was dropped. It authorized nothing, and never will."),
    "total_outdated": N_(
        "Nothing was authorized: the total shown was for other ticks. "
        "Check the new total, then press again."
    ),
    # Authorizing
    "cannot_authorize": N_("These purchases cannot be authorized. Nothing was changed."),
    "incomplete": N_("Lacks: %(fields)s"),
    "quantity_over_limit": N_("The quantity is over the limit of %(limit)s."),
    "cap_over_limit": N_("The cap is over the limit of ¥%(limit)s."),
    "held_for_admin": N_("Only an admin can cancel a held draft. Nothing was canceled."),
    "batch_over_limit": N_("¥%(total)s is over the limit of ¥%(limit)s for one batch."),
    "over_budget": N_(
        "¥%(total)s is more than the ¥%(left)s left of today's budget. Only an owner can raise it."
    ),
    "batch_incomplete": N_("This key's batch is not stored whole. Run `buygate check`."),
    # Buying
    "no_such_attempt": N_("There is no such attempt of yours."),
    "paused": N_("Buying is paused. Do not order anything."),
    "authorization_revoked": N_("The authorization was revoked. Do not order this."),
    "authorization_expired": N_("The authorization has expired. Do not order this."),
    "lease_lost": N_("This task is no longer yours. Do not order it."),
    "already_fenced": N_(
        "Permission to submit was already given, and is never given twice. "
        "Look at your unpaid orders and report what you find."
    ),
    "cart_changed": N_(
        "Nothing was done: these tasks are no longer all together. Look at them again."
    ),
    "too_little_to_share": N_("This is less than a fen for each task."),
    "checkout_mismatch": N_("The checkout is not what was authorized. Do not submit the order."),
    "differs": N_("What was authorized is %(authorized)s."),
    "over_cap": N_("The total is above the cap of ¥%(cap)s."),
    "order_queried": N_(
        "Not recorded yet. Mend this, or record it as it is for an admin to check."
    ),
    "odd_number": N_("This does not look like an order number of this marketplace."),
    "number_in_use": N_(
        "Another customer's order has this number. Is it still the last one that you copied?"
    ),
    "past_deadline": N_("This deadline has passed."),
    "not_minutes": N_("Enter a number of minutes from 1 to %(limit)s."),
    "needs_no_parcel": N_("This order no longer waits for a parcel. Nothing was added."),
    "is_an_order_number": N_("This is an order's number. Copy its tracking number."),
    "parcel_queried": N_("Not added yet. Paste again, or add it as it is for a clerk to check."),
    "parcel_in_use": N_(
        "Another customer's parcel has this number. Is it still the last one that you copied?"
    ),
    "already_ordered": N_(
        "An order was already reported for this attempt. An admin can correct it."
    ),
}

LABELS = {
    "minutes_to_pay": N_("Minutes to pay"),
    "minutes_to_pay_pinduoduo": N_("Minutes to pay on Pinduoduo"),
    "minutes_to_pay_1688": N_("Minutes to pay on 1688"),
    "minutes_to_pay_taobao": N_("Minutes to pay on Taobao"),
    # How an attempt ended
    "outcome.ordered": N_("Ordered"),
    "outcome.failed": N_("Not bought"),
    "outcome.unknown": N_("Outcome unknown"),
    "outcome.put_back": N_("Put back"),
    "outcome.lapsed": N_("Lease lapsed"),
    "outcome.silent": N_("No report in time"),
    "outcome.withdrawn": N_("Withdrawn"),
    # Audit actions
    "task.authorized": N_("Purchase authorized"),
    "task.expired": N_("Authorization expired"),
    "task.revoked": N_("Authorization revoked"),
    "task.claimed": N_("Taken by a buyer"),
    "task.put_back": N_("Put back"),
    "task.lease_lapsed": N_("Lease lapsed"),
    "task.not_bought": N_("Could not be bought"),
    "task.fenced": N_("Permission to submit given"),
    "task.outcome_unknown": N_("Sent to review"),
    "task.reported_late": N_("Late report on a task under review"),
    "task.restored": N_("Sent to review after a restore"),
    "attempt.reported_late": N_("Late report from a buyer"),
    "project.paused": N_("Buying paused"),
    "project.time_to_pay_set": N_("Time to pay set"),
    "project.resumed": N_("Buying resumed"),
    "project.budget_set": N_("Budget set"),
}
