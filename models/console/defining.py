"""Defining a task: from one factor, through a proof of presence, to the write."""

from typing import TYPE_CHECKING, NamedTuple

from models import clock
from models.access.fence import Fence, Via
from models.access.writing import Replay
from models.console.definitions import Definition
from models.errors import Forbidden, ProofNeeded

if TYPE_CHECKING:  # It needs POSIX, and the command line does not need it.
    from models.console.presence import Presence


class Defined(NamedTuple):
    task_id: str
    kind: str
    revision: int
    replayed: bool = False


class LocalConsole(NamedTuple):
    """A fence raised to `local_console` assurance. It is made for one write and never kept."""

    fence: Fence
    authorization_id: str | None  # None on the command line.


def put(fence: Fence, definition: Definition, presence: "Presence", proof: str | None) -> Defined:
    """Define a task with a token or a session, neither of which is enough by itself."""
    fence.require(definition.role)
    if earlier := replayed(fence, definition):
        return earlier
    if proof is None:
        challenge = presence.challenge(fence, definition.digest)
        raise ProofNeeded(
            "local_presence_required",
            authorizationId=challenge.authorization_id,
            requestDigest=definition.digest,
            expiresAt=clock.rfc3339(challenge.expires_at),
            proofFileName=challenge.file_name,
        )
    authorization_id = presence.consume(fence, definition.digest, proof)
    return _write(LocalConsole(fence, authorization_id), definition)


def put_from_command_line(fence: Fence, definition: Definition) -> Defined:
    """Running on the machine is its own proof."""
    if fence.via is not Via.CLI:
        raise Forbidden("local_presence_rejected")
    return _write(LocalConsole(fence, None), definition)


def replay_of(fence: Fence, definition: Definition) -> Replay:
    return Replay(fence, "task.put", definition.mutation_id, (fence.user_id, definition.digest))


def replayed(fence: Fence, definition: Definition) -> Defined | None:
    if revision := replay_of(fence, definition).earlier():
        return Defined(definition.task_id, definition.kind, revision, replayed=True)
    return None


def _write(principal: LocalConsole, definition: Definition) -> Defined:
    # Until someone has proved presence, the process holds no code that can write a definition.
    from models.console import store

    return store.put(principal, definition)
