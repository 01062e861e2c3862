"""The JSON that scripts and devices send and receive. Amounts are strings such as "19.90"."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, RootModel, field_validator

from blueprints.web.strict_json import Strict
from blueprints.web.strict_json import parse_request as parse_request
from models import clock, money
from models.access import task_ids
from models.buying import authorizing
from models.buying.attempts import Claim
from models.buying.tables import Authorization, Batch
from models.tasks import selection

UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

Amount = Annotated[str, Field(examples=["19.90"])]
Marketplace = Literal["pinduoduo", "1688", "taobao"]
Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class SelectedTask(Strict):
    task_id: str = Field(pattern=f"^{task_ids.PATTERN}$")
    expected_task_version: int = Field(ge=1, le=selection.MOST_VERSION)


class StartRequest(Strict):
    start_key: str = Field(pattern=f"^{authorizing.UUID4}$")
    tasks: list[SelectedTask] = Field(min_length=1, max_length=selection.MOST)


class Goods(Strict):
    goods_id: str
    color: str
    size: str
    quantity: int


class Locked(Goods):
    task_id: str
    marketplace: Marketplace
    total_price_cap: Amount


def _locked(authorization: Authorization) -> dict[str, Any]:
    snapshot = {name: getattr(authorization, name) for name in Locked.model_fields}
    return snapshot | {"total_price_cap": money.show(authorization.total_price_cap)}


class Authorized(Locked):
    authorization_id: str
    task_version: int


class StartAnswer(Strict):
    start_key: str
    created_by: str
    created_at: Time
    expires_at: Time
    total_price_cap: Amount
    authorizations: list[Authorized]

    @classmethod
    def of(cls, batch: Batch, authorizations: Sequence[Authorization]) -> Self:
        return cls(
            start_key=batch.start_key,
            created_by=batch.created_by,
            created_at=clock.rfc3339(batch.created_at),
            expires_at=clock.rfc3339(batch.expires_at),
            total_price_cap=money.show(batch.total_price_cap),
            authorizations=[
                Authorized(
                    authorization_id=f"A{each.id}", task_version=each.task_version, **_locked(each)
                )
                for each in authorizations
            ],
        )


class ClaimRequest(Strict):
    claim_key: str = Field(pattern=f"^{UUID}$")
    marketplaces: list[Marketplace] = Field(default=["pinduoduo"], min_length=1)


class Lease(Strict):
    attempt_id: str
    lease_expires_at: Time


class ClaimAnswer(Locked, Lease):
    reference: str
    ship_to: str
    note: str
    expires_at: Time

    @classmethod
    def of(cls, claim: Claim) -> Self:
        return cls(
            attempt_id=claim.attempt.attempt_id,
            reference=claim.task.reference,
            ship_to=claim.task.ship_to,
            note=claim.task.note,
            lease_expires_at=clock.rfc3339(claim.attempt.deadline),
            expires_at=clock.rfc3339(claim.authorization.expires_at),
            **_locked(claim.authorization),
        )


class FenceRequest(Goods):
    total_price: Amount


class FenceAnswer(Strict):
    may_submit: Literal[True]
    submit_by: Time


class Ordered(Strict):
    outcome: Literal["ordered"]
    order_number: str
    total_price: Amount
    pay_by: Time | None = None


class NotOrdered(Strict):
    outcome: Literal["failed", "unknown"]
    reason: str
    total_price: Amount | None = None
    trouble: Literal["sold_out", "delisted", "price_too_high"] | None = None


class ResultRequest(RootModel[Annotated[Ordered | NotOrdered, Field(discriminator="outcome")]]):
    pass


_AS_DEVICES_KNOW_THEM = {"late": "unexpected", "shared_number": "repeated_number"}
Flag = Literal["over_cap", "repeated_number", "unexpected", "another_order"]


class ResultAnswer(Strict):
    attempt_id: str
    task_id: str
    status: str
    flags: list[Flag]

    @field_validator("flags", mode="before")
    @classmethod
    def _known_to_devices(cls, flags: list[str]) -> list[str]:
        """The other flags are for people."""
        renamed = [_AS_DEVICES_KNOW_THEM.get(flag, flag) for flag in flags]
        return [flag for flag in renamed if flag in get_args(Flag)]
