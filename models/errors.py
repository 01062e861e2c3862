"""Refusals. Each has a stable code and facts; `blueprints.wording` puts them into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar


@dataclass(frozen=True)
class Problem:
    """One of the reasons behind a refusal, tied to a field, a task or both."""

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    field: str | None = None
    task_id: str | None = None


class Refusal(Exception):
    """Nothing was changed, for the reason given."""

    status: ClassVar[int] = 500

    def __init__(self, code: str, problems: Sequence[Problem] = (), /, **facts: Any) -> None:
        super().__init__(code)
        self.code, self.problems, self.facts = code, list(problems), facts

    def as_problem(self, field: str | None = None, task_id: str | None = None) -> Problem:
        return Problem(self.code, self.facts, field, task_id)


class Malformed(Refusal):
    status = 400


class NotSignedIn(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Unsupported(Refusal):
    status = 415


class Invalid(Refusal):
    status = 422


class ProofNeeded(Refusal):
    status = 428


class Throttled(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


class CannotStart(Refusal):
    """The settings, the data folder or the database are not fit to run on."""
