"""The reader's language: the switch's cookie, or else Accept-Language."""

from functools import cache
from pathlib import Path

from babel import Locale
from flask import Flask, g, request
from flask_babel import Babel, get_locale, get_translations
from markupsafe import escape

from blueprints.web import gate
from models.access.actors import Via

LANGUAGES = ("en", "zh")
COOKIE = "buygate_language"
CATALOGS = Path(__file__).parent.parent / "translations"

_locale = cache(Locale)


def install(app: Flask) -> None:
    Babel(configure_jinja=False).init_app(
        app, default_translation_directories=str(CATALOGS), locale_selector=_chosen
    )
    app.before_request(_open_catalog)


def translate(message: str) -> str:
    """Flask-Babel's gettext finds the catalog anew each time, and a page asks for each row."""
    return g.catalog.gettext(message)  # type: ignore[no-any-return]


def in_template(message: str, /, **values: object) -> str:
    """Jinja's own gettext would trust a message as markup, and a quote in one ends an attribute."""
    return escape(translate(message)) % values if values else translate(message)


def plural_in_template(singular: str, plural: str, num: int, /, **values: object) -> str:
    return escape(g.catalog.ngettext(singular, plural, num)) % {"num": num, **values}


def _open_catalog() -> None:
    g.language, g.catalog = get_locale().language, get_translations()


def _chosen() -> Locale:
    by_browser = gate.credential_for(request.path) is Via.SESSION
    switched = request.cookies.get(COOKIE) if by_browser else None
    accepted = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    return _locale(next((code for code in (switched, *accepted) if code in LANGUAGES), "en"))
