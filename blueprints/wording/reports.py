"""Words for the figures on Today."""

from blueprints.wording.common import N_

MESSAGES = {
    "too_many_days": N_("A report covers at most %(limit)s days. Choose a later first day."),
}

LABELS = {
    "READY": N_("Ready drafts"),
    "UNBOUGHT": N_("Failed, and still wanted"),
    "margin.day": N_("Day"),
    "margin.product": N_("Product"),
    "margin.sales": N_("Number of sales"),
    "margin.sale_amount": N_("Sales (¥)"),
    "margin.spend": N_("Spend (¥)"),
    "margin.refunded": N_("Refunded by suppliers (¥)"),
    "margin.margin": N_("Margin (¥)"),
    "margin.not_yet_paid": N_("Not yet paid for"),
    "margin.customer_refunded": N_("Refunded to customers (¥)"),
    "margin.fee": N_("Platform fees (¥)"),
    "margin.not_yet_ordered": N_("Not yet ordered"),
    "margin.expected": N_("Expected of those (¥)"),
    "margin.buyer": N_("Buyer"),
    "margin.marketplace": N_("Marketplace"),
    "margin.orders": N_("Orders"),
    "margin.without_amount": N_("With no amount"),
    "margin.spend_without_amount": N_("Spent on those with no amount (¥)"),
}
