"""The reader's language: the switch's cookie, or else Accept-Language."""

from functools import cache
from pathlib import Path

from babel import Locale
from flask import Flask, request
from flask_babel import Babel

from blueprints.web import gate
from models.access.fence import Via

LANGUAGES = ("en", "zh")
COOKIE = "buygate_language"
CATALOGS = Path(__file__).parent.parent / "translations"

_locale = cache(Locale)


def install(app: Flask) -> None:
    Babel(app, default_translation_directories=str(CATALOGS), locale_selector=_chosen)


def _chosen() -> Locale:
    by_browser = gate.credential_for(request.path) is Via.SESSION
    switched = request.cookies.get(COOKIE) if by_browser else None
    accepted = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    return _locale(next((code for code in (switched, *accepted) if code in LANGUAGES), "en"))
