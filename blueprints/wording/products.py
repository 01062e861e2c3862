"""Words for products and their sources."""

from blueprints.wording.common import N_

MESSAGES = {
    "short_link_as_source": N_(
        "A short link has no goods ID. Open it in a browser, and paste the address that it opens."
    ),
    "products_changed": N_("Someone has changed a product since you saw it. Nothing was changed."),
    "product_changed": N_("Check %(product)s, and send it again."),
    "product_unnamed": N_("Enter a title or an SKU."),
    "variant_again": N_("Row %(row)s is for the same variant, and is the one that counts."),
    "source_changes": N_("Changes: %(fields)s. Was: %(old)s."),
    "no_spare": N_("This product has no spare source."),
}

LABELS = {
    "product": N_("Product"),
    "units": N_("Units per sale"),
    "unit_price_cap": N_("Cap per unit (¥)"),
    "shipping": N_("Shipping (¥)"),
    "changes": N_("Changes"),
    "kind.products": N_("Products"),
    "effect.variant_again": N_("Repeated"),
    "effect.source_changed": N_("Source changed"),
    "effect.no_source": N_("No source yet"),
    "effect.source_added": N_("New source"),
    "effect.source_same": N_("No change"),
    # Audit actions
    "source.saved": N_("Source saved"),
    "source.spare_saved": N_("Spare source saved"),
    "source.switched": N_("Switched to the spare source"),
    "source.remembered": N_("Source remembered from a draft"),
    "source.imported": N_("Source imported"),
}
