"""Saving a definition: from one factor, through a proof of presence, to the write."""

from typing import TYPE_CHECKING

from models import clock
from models.access.actors import Actor, Via
from models.console.assurance import LocalConsole
from models.console.definitions import Defined, Definition
from models.errors import Forbidden, ProofNeeded

if TYPE_CHECKING:  # It needs POSIX, and the command line does not need it.
    from models.console.presence import Presence


def with_proof(
    actor: Actor, definition: Definition, presence: "Presence", proof: str | None
) -> Defined:
    """Define a task with a token or a session, neither of which is enough by itself."""
    actor.require(definition.role)
    if earlier := definition.saved_before(actor):
        if proof is not None:
            presence.audit_unless_used(actor, definition.digest, proof)
        return earlier
    if proof is None:
        challenge = presence.challenge(actor, definition.digest)
        raise ProofNeeded(
            "local_presence_required",
            authorizationId=challenge.authorization_id,
            requestDigest=definition.digest,
            expiresAt=clock.rfc3339(challenge.expires_at),
            proofFileName=challenge.file_name,
        )
    authorization_id = presence.consume(actor, definition.digest, proof)
    return _write(LocalConsole(actor, authorization_id), definition)


def from_command_line(actor: Actor, definition: Definition) -> Defined:
    """Running on the machine is its own proof."""
    if actor.via is not Via.CLI:
        raise Forbidden("local_presence_rejected")
    actor.require(definition.role)
    return definition.saved_before(actor) or _write(LocalConsole(actor, None), definition)


def _write(principal: LocalConsole, definition: Definition) -> Defined:
    # Until someone has proved presence, the process holds no code that can write a definition.
    from models.console import store

    return store.put(principal, definition)
