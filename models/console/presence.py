"""Proof of presence: the second authority, which only someone on this machine can read.

Challenges live in this process's memory, and only as hashes. A restart voids them all.
"""

import hashlib
import hmac
import os
import threading
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from models import clock
from models.access.actors import Actor
from models.access.writing import write
from models.console import proof_files
from models.errors import NotSignedIn, Throttled, Unavailable
from models.installation import Installation

LIFETIME = 2 * clock.MINUTE
CAPACITY, EDGE_CAPACITY = 32, 8
# The audit log keeps everything for good, so a guesser may add only so much to it.
AUDITED_GUESSES, GUESS_WINDOW = 10, 10 * clock.MINUTE
USED_TO_REMEMBER = 256


class Binding(NamedTuple):
    digest: str
    credential_id: int | None
    credential_version: int | None
    user_id: int | None


class Challenge(NamedTuple):
    authorization_id: str
    file_name: str
    expires_at: clock.Instant
    proof_hash: bytes
    file: int

    @property
    def is_live(self) -> bool:
        # Bounded on both sides, so that setting the clock back gives no extra time.
        in_time = 0 < self.expires_at - clock.now() <= LIFETIME
        return in_time and proof_files.is_still_private(self.file)


@dataclass
class _Guesses:
    since: clock.Instant = 0
    audited: int = 0
    unaudited: int = 0


class Presence:
    def __init__(self, home: Installation) -> None:
        self._data_folder = home.folder
        self._capacity = EDGE_CAPACITY if home.settings.edge else CAPACITY
        self._lock = threading.RLock()
        self._pending: dict[Binding, Challenge] = {}
        self._used: deque[tuple[str, bytes]] = deque(maxlen=USED_TO_REMEMBER)
        self._guesses: dict[int | None, _Guesses] = {}
        self._sweep_at: clock.Instant = 0

    def challenge(self, actor: Actor, digest: str) -> Challenge:
        """The pending challenge for this request and credential, which is made if need be."""
        binding = _binding(actor, digest)
        with self._swept_folder() as folder:
            if binding not in self._pending:
                self._require_room()
                self._pending[binding] = _issue(actor, folder)
                self._sweep_at = min(self._sweep_at, self._pending[binding].expires_at)
            return self._pending[binding]

    def pending(self, actor: Actor, digest: str) -> Challenge | None:
        with self._swept_folder():
            return self._pending.get(_binding(actor, digest))

    def consume(self, actor: Actor, digest: str, proof: str) -> str:
        """Use up the right proof and return its authorization id. A wrong one uses up nothing."""
        binding = _binding(actor, digest)
        with self._swept_folder() as folder:
            challenge = self._pending.get(binding)
            if challenge and hmac.compare_digest(challenge.proof_hash, _hash(proof)):
                actor.confirm()
                self._forget(binding)
                self._used.append((digest, challenge.proof_hash))
                proof_files.remove(folder, challenge.file_name)
                return challenge.authorization_id
        self._audit_guess(actor)
        raise NotSignedIn("local_presence_rejected")

    def audit_unless_used(self, actor: Actor, digest: str, proof: str) -> None:
        """A repeat needs no proof, and an honest one carries none but the one that it used."""
        if (digest, _hash(proof)) not in self._used.copy():
            self._audit_guess(actor)

    def tidy(self) -> None:
        """Remove the files that are due. Every request calls this, so it joins no queue."""
        if clock.now() >= self._sweep_at and self._lock.acquire(blocking=False):
            try:
                with suppress(Unavailable), self._swept_folder():
                    pass
            finally:
                self._lock.release()

    @contextmanager
    def _swept_folder(self) -> Iterator[int]:
        with self._lock:
            for binding in [key for key, each in self._pending.items() if not each.is_live]:
                self._forget(binding)
            expiries = (each.expires_at for each in self._pending.values())
            self._sweep_at = min(expiries, default=clock.now() + LIFETIME)
            try:
                with proof_files.opened(self._data_folder) as folder:
                    proof_files.remove_abandoned(folder)
                    yield folder
            except Unavailable as refusal:
                if refusal.code == "local_presence_unavailable":  # Others may have read them.
                    for binding in list(self._pending):
                        self._forget(binding)
                raise

    def _forget(self, binding: Binding) -> None:
        os.close(self._pending.pop(binding).file)

    def _require_room(self) -> None:
        if len(self._pending) >= self._capacity:
            wait = max(self._sweep_at - clock.now(), 0) // clock.SECOND + 1
            raise Throttled("local_presence_full", limit=self._capacity, retry_after=wait)

    def _audit_guess(self, actor: Actor) -> None:
        if (unaudited := self._count_guess(actor)) is not None:
            with write(replace(actor, name=""), None) as tx:
                details = {"unaudited_guesses": unaudited} if unaudited else {}
                tx.audit("local_presence_rejected", "authentication_rejected", **details)

    def _count_guess(self, actor: Actor) -> int | None:
        """None if this guess is not to be audited, or else how many before it were not."""
        with self._lock:
            # By user, since one stolen session can make any number of tokens.
            guesses = self._guesses.setdefault(actor.user_id, _Guesses())
            if abs(clock.now() - guesses.since) >= GUESS_WINDOW:
                guesses.since, guesses.audited = clock.now(), 0
            if guesses.audited == AUDITED_GUESSES:
                guesses.unaudited += 1
                return None
            guesses.audited += 1
            unaudited, guesses.unaudited = guesses.unaudited, 0
            return unaudited


def _issue(actor: Actor, folder: int) -> Challenge:
    authorization_id, proof = str(uuid.uuid4()), proof_files.new_proof()
    name = f"{authorization_id}.proof"
    with ExitStack() as undo:
        # The file comes first, so that a full disk adds no event for each try.
        file = proof_files.publish(folder, name, proof)
        undo.callback(os.close, file)
        undo.callback(proof_files.remove, folder, name)
        with write(actor, None) as tx:
            tx.audit(
                "local_presence_required", "approval_required", authorization_id=authorization_id
            )
        undo.pop_all()
    return Challenge(authorization_id, name, tx.now + LIFETIME, _hash(proof), file)


def _binding(actor: Actor, digest: str) -> Binding:
    return Binding(digest, actor.credential_id, actor.credential_version, actor.user_id)


def _hash(proof: str) -> bytes:
    return hashlib.sha256(proof.strip().encode(errors="replace")).digest()
