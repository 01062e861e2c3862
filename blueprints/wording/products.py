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
    "not_extra_shipping": N_("Write provinces and then their amount, as in 新疆 西藏 15; 青海 8."),
    "unknown_province": N_("%(name)s is not a province. Put a space between provinces."),
    "province_twice": N_("%(name)s has two amounts."),
    "part_exists": N_("This product already has a part of that name."),
    "too_many_parts": N_("A product can have at most %(limit)s parts."),
    "no_such_product": N_("No other product has this title or SKU."),
    "several_products": N_("Several products have this title or SKU. Choose one from the list."),
    "no_source_to_take": N_("That product has no source yet."),
    "goods_or_product": N_("Give either the goods or another product, not both."),
    "product_in_use": N_("This product has sales. Merge it into another, or cancel them first."),
    "variant_unconfirmed": N_("A variant may not fit this source. Give it a row with its units."),
    "marketplace_unclear": N_(
        "The present goods are not on Pinduoduo. Give a link or a marketplace."
    ),
    "still_authorized": N_(
        "Authorized tasks that keep the old source: %(count)s. Take them back on Products."
    ),
    "no_spare": N_("This product has no spare source."),
}

LABELS = {
    "product": N_("Product"),
    "units": N_("Units per sale"),
    "unit_price_cap": N_("Cap per unit (¥)"),
    "shipping": N_("Shipping (¥)"),
    "extra_shipping": N_("Extra shipping by province (¥)"),
    "part": N_("Part"),
    "same_as": N_("Or the same as"),
    "into": N_("Merge into"),
    "changes": N_("Changes"),
    "kind.products": N_("Products"),
    "effect.variant_again": N_("Repeated"),
    "effect.not_taken": N_("Not taken"),
    "effect.source_changed": N_("Source changed"),
    "effect.no_source": N_("No source yet"),
    "effect.source_added": N_("New source"),
    "effect.source_same": N_("No change"),
    # Audit actions
    "product.merged": N_("Products merged"),
    "product.deleted": N_("Product deleted"),
    "source.saved": N_("Source saved"),
    "source.spare_saved": N_("Spare source saved"),
    "source.switched": N_("Switched to the spare source"),
    "source.remembered": N_("Source remembered from a draft"),
    "source.imported": N_("Source imported"),
}
