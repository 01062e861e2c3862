"""Words for stores and deadlines."""

from blueprints.wording.common import N_

MESSAGES = {
    "store_needed": N_("Say which store this is for: %(stores)s."),
    "unknown_store": N_("No store is called %(name)s. The stores are: %(stores)s."),
    "store_name_taken": N_("Another store has this name."),
    "not_a_number_up_to": N_("Type a number up to %(limit)s, such as 1.5."),
    "not_whole_hours": N_("Type a whole number of hours, up to %(limit)s."),
    "not_a_currency": N_("Type the currency's three letters, such as USD or MYR."),
    "rate_needs_currency": N_("Say which currency the rate is for. Yuan need none."),
}

LABELS = {
    "store": N_("Store"),
    "hours_to_ship": N_("Hours to ship"),
    "fee_percent": N_("Fee, in percent"),
    "currency": N_("Currency"),
    "rate": N_("Rate: yuan for one"),
    "since": N_("Also for its sales since"),
    "due.answer": N_("Waiting for an answer"),
    "due.source": N_("Waiting for a source"),
    "due.address": N_("Waiting for an address"),
    "due.draft": N_("Drafts to mend"),
    "due.authorize": N_("Waiting to be authorized"),
    "due.buy": N_("Waiting to be bought"),
    "due.review": N_("Waiting for a review"),
    "due.pay": N_("Waiting to be paid"),
    "due.parcel": N_("Waiting for the supplier's parcel"),
    "due.file": N_("Parcel not yet in a shipments file"),
}
