"""Words for products and their sources."""

from blueprints.wording.common import N_

MESSAGES = {
    "short_link_as_source": N_(
        "A short link has no goods ID. Open it in a browser, and paste the address that it opens."
    ),
    "products_changed": N_("Someone has changed a product since you saw it. Nothing was changed."),
    "product_changed": N_("Check %(product)s, and send it again."),
    "no_spare": N_("This product has no spare source."),
}

LABELS = {
    "product": N_("Product"),
    "listing": N_("Listing ID"),
    "units": N_("Units per sale"),
    "unit_price_cap": N_("Cap per unit (¥)"),
    "shipping": N_("Shipping (¥)"),
    "changes": N_("Changes"),
    # Audit actions
    "source.saved": N_("Source saved"),
    "source.spare_saved": N_("Spare source saved"),
    "source.switched": N_("Switched to the spare source"),
    "source.remembered": N_("Source remembered from a draft"),
    "source.imported": N_("Source imported"),
}
