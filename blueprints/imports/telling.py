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
