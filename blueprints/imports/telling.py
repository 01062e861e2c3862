"""What pages say about a file."""

from flask import flash
from flask_babel import get_locale
from flask_babel import gettext as _

from blueprints import wording
from blueprints.wording.common import LIST_SEPARATOR
from models.errors import Refusal
from models.imports.plan import Plan
from models.imports.tables import Import


def source_of(plan: Plan) -> str:
    """Its platform, or else its kind."""
    profile = plan.layout.profile
    name = profile.name_zh if get_locale().language == "zh" else profile.name
    return name or wording.label(f"kind.{plan.kind.name}", _)


def stores_of(plan: Plan) -> str:
    """Blank for a shop with one store, which this file leaves at one."""
    stores = plan.stores
    if len(stores.every) < 2 and len(stores.new) <= stores.first_is_free:
        return ""
    names = (
        _("%(name)s (new store)", name=given)
        if given in stores.new
        else stores.name(given) or _("First store")
        for given in stores.used[:10]
    )
    return str(_(LIST_SEPARATOR).join(names))


def flash_imported(record: Import) -> None:
    counts = _(LIST_SEPARATOR).join(
        f"{wording.label(f'effect.{name}', _)} {count}" for name, count in record.by_effect.items()
    )
    words = _(
        "Imported: %(name)s (%(counts)s). Its rows are listed under Import.",
        name=record.name or _("Pasted cells"),
        counts=counts,
    )
    flash(words)


def flash_refusal(name: str, refusal: Refusal) -> None:
    reason = wording.explain(refusal, _)
    flash(_("Not imported: %(name)s. %(reason)s", name=name, reason=reason), "warning")
