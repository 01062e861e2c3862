"""The JSON of /api/v3 and of `buygate task`. Field rules are in `models.console.definitions`."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, RootModel

from blueprints.buying.schemas import UUID, Amount, Time
from blueprints.web.strict_json import Strict
from models import clock
from models.console import definitions
from models.console.catalog import Summary
from models.console.tables import Run, RunEvent
from models.tasks.selection import MOST_VERSION

if TYPE_CHECKING:
    from models.console.logs import Piece

_RFC_3339 = (
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?"
    r"([Zz]|[+-][0-9]{2}:[0-9]{2})"
)

MutationId = Annotated[str, Field(pattern=f"^{UUID}$")]
Revision = Annotated[int, Field(ge=0, le=MOST_VERSION)]


class CommandSpec(Strict):
    file: str = Field(examples=["/usr/bin/python3"])
    args: list[str]
    timeoutSeconds: int = definitions.TIMEOUT_SECONDS


class PurchaseSpec(Strict):
    goods_id: str = Field(examples=["724851306417"])
    color: str
    size: str
    quantity: int | None
    total_price_cap: Amount
    reference: str = ""
    ship_to: str = ""


class _Put(Strict):
    mutationId: MutationId
    expectedRevision: Revision | None
    occurredAt: Time = Field(pattern=f"^{_RFC_3339}$")
    name: str
    description: str = ""
    labels: dict[str, str] = Field(default_factory=dict)
    enabled: bool


class PutCommand(_Put):
    kind: Literal["command"]
    spec: CommandSpec


class PutPurchase(_Put):
    kind: Literal["purchase"]
    spec: PurchaseSpec


class PutRequest(RootModel[Annotated[PutCommand | PutPurchase, Field(discriminator="kind")]]):
    pass


class CommandFile(PutCommand):
    taskId: str


class PurchaseFile(PutPurchase):
    taskId: str


class TaskFile(RootModel[Annotated[CommandFile | PurchaseFile, Field(discriminator="kind")]]):
    """What `buygate task put` reads."""


class PutAnswer(Strict):
    taskId: str
    kind: str = Field(json_schema_extra={"enum": ["command", "purchase"]})
    revision: int


class ProofNeededAnswer(Strict):
    """The members that a 428 adds to the problem document."""

    authorizationId: str
    requestDigest: str
    expiresAt: Time
    proofFileName: str


class TaskAnswer(PutAnswer):
    name: str
    description: str
    labels: dict[str, str]
    enabled: bool
    status: str | None
    createdAt: Time

    @classmethod
    def of(cls, task: Summary) -> Self:
        return cls(
            taskId=task.task_id,
            kind=task.kind,
            revision=task.revision,
            name=task.name,
            description=task.description,
            labels=dict(task.labels),
            enabled=task.enabled,
            status=task.status,
            createdAt=clock.rfc3339(task.created_at),
        )


class TasksAnswer(Strict):
    tasks: list[TaskAnswer]
    nextAfter: str | None


class RunRequest(Strict):
    mutationId: MutationId
    expectedRevision: Revision | None = None


class RunAnswer(Strict):
    runId: str
    taskId: str
    revision: int
    status: str
    cancelRequested: bool
    startedBy: str
    startedAt: Time
    endedAt: Time | None
    exitCode: int | None
    exitSignal: int | None

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(
            runId=run.run_id,
            taskId=run.task_id,
            revision=run.revision,
            status=str(run.status),
            cancelRequested=run.cancel_requested,
            startedBy=run.started_by,
            startedAt=clock.rfc3339(run.started_at),
            endedAt=None if run.ended_at is None else clock.rfc3339(run.ended_at),
            exitCode=run.exit_code,
            exitSignal=run.exit_signal,
        )


class EventAnswer(Strict):
    at: Time
    kind: str
    detail: str

    @classmethod
    def of(cls, event: RunEvent) -> Self:
        return cls(at=clock.rfc3339(event.at), kind=event.kind, detail=event.detail)


class EventsAnswer(Strict):
    events: list[EventAnswer]


class LogAnswer(Strict):
    text: str
    offset: int
    nextOffset: int
    size: int
    omittedBytes: int
    removed: bool
    complete: bool

    @classmethod
    def of(cls, run: Run, piece: "Piece") -> Self:
        return cls(
            text=piece.text,
            offset=piece.offset,
            nextOffset=piece.next_offset,
            size=piece.size,
            omittedBytes=piece.omitted,
            removed=piece.removed,
            complete=run.ended_at is not None and piece.next_offset == piece.size,
        )
