"""Signing in. Failures count against where they come from, so no stranger locks anyone out."""

import hmac
import secrets
from contextlib import suppress

from werkzeug.security import check_password_hash, generate_password_hash

from models import clock, database, installation, text
from models.access import audit, credentials, projects, users
from models.access.actors import Actor, Via, actor_in, find_project
from models.access.tables import Project, RoleBinding, SignInAttempt, User
from models.access.writing import write
from models.errors import Invalid, NotSignedIn, Problem, Refusal, Throttled

WINDOW = 15 * clock.MINUTE
TRIES_FOR_ONE_NAME = 5
TRIES_FOR_ALL_NAMES = 30


def sign_in(username: str, password: str, *, address: str, mark: str, browser: str) -> str:
    """Return the secret of a new session. `mark` is what `browser_mark` last gave this browser."""
    name = folded(username)
    sign = installation.current().sign
    # A browser that has signed in before is counted apart from others at the same address.
    source = sign("sign-in source", mark if _is_mark_of(name, mark) else address)
    tried = users.name_hash(name)
    try:
        _count_try(source, tried)
    except Throttled:
        _audit_refused("session.blocked", name)
        raise

    user = User.get_or_none(name=name, disabled=False)
    if user is None or user.password_hash == users.NO_PASSWORD:
        generate_password_hash(password)  # As slow as a real check, so time reveals no names.
    if user is None or not check_password_hash(user.password_hash, password):
        _audit_refused("session.failed", name)
        raise NotSignedIn("wrong_password")
    if not (theirs := projects.open_to(user)):
        _audit_refused("session.failed", name)
        raise NotSignedIn("no_access")

    lifetime = installation.current().settings.session_lifetime_seconds * clock.SECOND
    with write(actor_in(theirs[0], Via.SESSION, user), None) as tx:
        SignInAttempt.delete().where(
            SignInAttempt.source == source, SignInAttempt.username == tried
        ).execute()
        tx.audit("session.started")
        return credentials.issue(tx, Via.SESSION, browser, tx.now + lifetime)


def change_password(actor: Actor, current: str, new: str) -> None:
    """Change one's own password."""
    password_hash = users.hash_password(new)  # First, so that a refused one is no guess.
    user = require_password(actor, current)
    with write(actor, None) as tx:
        users.replace_password(tx, user, password_hash)


def require_password(actor: Actor, current: str) -> User:
    """Have someone who is signed in prove it again. Guesses are throttled like any others."""
    source = installation.current().sign("sign-in source", f"session {actor.credential_id}")
    _count_try(source, source)
    user = User.get_by_id(actor.user_id)
    if not check_password_hash(user.password_hash, current):
        raise Invalid(
            "invalid_fields", [Problem("current_password_wrong", field="current_password")]
        )
    with database.locked():
        SignInAttempt.delete().where(SignInAttempt.source == source).execute()
    return user


def browser_mark(username: str) -> str:
    nonce = secrets.token_hex(8)
    return f"{nonce}.{_mark_signature(folded(username), nonce)}"


def _is_mark_of(name: str, mark: str) -> bool:
    nonce, _, signature = mark.partition(".")
    return mark.isascii() and hmac.compare_digest(signature, _mark_signature(name, nonce))


def _mark_signature(name: str, nonce: str) -> str:
    return installation.current().sign("browser mark", f"{nonce} {name}")


def folded(username: str) -> str:
    try:
        return text.fold(text.line(username, 64))
    except Invalid:
        return ""


def _audit_refused(action: str, name: str) -> None:
    """In each project that the account has been in. An unknown name may be a mistyped password."""
    user = User.get_or_none(name=name)
    theirs = Project.select().join(RoleBinding).where(RoleBinding.user == user) if user else ()
    for project in theirs or [find_project()]:
        # The refusal stands even if the log cannot be written.
        with suppress(Refusal):
            audit.record(actor_in(project, Via.SESSION, user), action, "refused")


def _count_try(source: str, tried: str) -> None:
    """Counted before the password is checked, so that parallel guesses gain nothing."""
    with database.locked():
        now = clock.now()
        SignInAttempt.delete().where(
            ~SignInAttempt.at.between(now - WINDOW, now + WINDOW)
        ).execute()
        recent = list(SignInAttempt.select().where(SignInAttempt.source == source))
        for_name = [attempt for attempt in recent if attempt.username == tried]
        for attempts, limit in ((for_name, TRIES_FOR_ONE_NAME), (recent, TRIES_FOR_ALL_NAMES)):
            if len(attempts) >= limit:
                wait = min(attempt.at for attempt in attempts) + WINDOW - now
                raise Throttled(
                    "too_many_tries",
                    minutes=wait // clock.MINUTE + 1,
                    retry_after=wait // clock.SECOND + 1,
                )
        SignInAttempt.create(source=source, username=tried, at=now)
