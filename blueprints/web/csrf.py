"""Flask-WTF's CSRF token, spelled differently in every page.

A compressed page is shorter when text that it repeats from the request matches a secret in it, so
its size would let an eavesdropper guess a fixed token letter by letter (BREACH).
"""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode

from flask import g, request
from flask_wtf.csrf import generate_csrf, same_origin, validate_csrf

from models.errors import Forbidden


def masked_token() -> str:
    """A random pad, then the token under it. The forms of one page share it."""
    if "masked_token" not in g:
        token = generate_csrf().encode()
        pad = secrets.token_bytes(len(token))
        g.masked_token = urlsafe_b64encode(pad + _xor(pad, token)).decode()
    return str(g.masked_token)


def require_token() -> None:
    sent = (
        request.form.get("csrf_token")
        or request.headers.get("X-CSRFToken")
        or request.headers.get("X-CSRF-Token", "")
    )
    try:
        validate_csrf(_unmasked(sent))
        # Under HTTPS, also shut out a sibling host that has planted a cookie of its own.
        if request.is_secure and not same_origin(request.referrer or "", request.host_url):
            raise ValueError
    except ValueError:
        raise Forbidden("bad_csrf_token") from None


def _unmasked(sent: str) -> str:
    if "." in sent:  # As /csrf-token gives it, in an answer that repeats nothing of the request.
        return sent
    both = urlsafe_b64decode(sent)
    half = len(both) // 2
    return _xor(both[:half], both[half:]).decode()


def _xor(pad: bytes, text: bytes) -> bytes:
    return (int.from_bytes(pad) ^ int.from_bytes(text)).to_bytes(len(text))
