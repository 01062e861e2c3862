"""The rules for a task's definition. The API, the editor and the command line all come here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import partial
from typing import Any, NamedTuple

from models import clock, text
from models.access import task_ids
from models.access.actors import Actor, Role
from models.access.writing import Replay, digest
from models.errors import Conflict, Invalid
from models.rules import Rule, parse_fields, required
from models.tasks import fields
from models.tasks.fields import Draft

COMMAND, PURCHASE = "command", "purchase"

TIMEOUT_SECONDS = 3600
LONGEST_TIMEOUT_SECONDS = 604_800
MOST_LABELS = 32
MOST_ARGS = 256
LONGEST_PATH = 1024


class Command(NamedTuple):
    name: str
    description: str
    labels: Mapping[str, str]
    enabled: bool
    file: str
    args: Sequence[str]
    timeout_seconds: int


@dataclass(frozen=True)
class Definition:
    """One request to create or revise a task."""

    task_id: str
    mutation_id: str
    expected_revision: int | None
    occurred_at: clock.Instant
    content: Command | Draft
    digest: str  # Of the project and every value above, however it was spelled.
    spelled_digest: str  # Of the members as they were sent, which is what buygate 0.1 stored.

    @property
    def kind(self) -> str:
        return COMMAND if isinstance(self.content, Command) else PURCHASE

    @property
    def role(self) -> Role:
        return Role.OWNER if self.kind == COMMAND else Role.CLERK

    def replay(self, actor: Actor) -> Replay:
        return Replay("task.put", self.mutation_id, (actor.user_id, self.digest))

    def saved_before(self, actor: Actor) -> "Defined | None":
        try:
            earlier = self.replay(actor).earlier(actor)
        except Conflict:
            earlier = replace(self, digest=self.spelled_digest).replay(actor).earlier(actor)
        return Defined(self.task_id, self.kind, earlier.result, replayed=True) if earlier else None


def parse(project_id: int, task_id: str, document: Mapping[str, Any]) -> Definition:
    """`document` has every member of the API's request, each of the right JSON type."""
    spec = {f"spec.{name}": value for name, value in document["spec"].items()}
    sent = {**document, **spec, "taskId": task_id}
    content: Command | Draft
    if document["kind"] == COMMAND:
        values = parse_fields(_SHARED_RULES | _COMMAND_RULES, sent)
        content = Command._make(values[name] for name in _COMMAND_RULES)
    else:
        values = parse_fields(_SHARED_RULES | _PURCHASE_RULES, sent)
        content = _draft(sent)
    head = (
        task_id,
        document["mutationId"].lower(),
        document["expectedRevision"],
        values["occurredAt"],
    )
    # Without blanks, so that a field that is added later leaves stored digests as they are.
    given = {name: value for name, value in content._asdict().items() if value not in ("", None)}
    return Definition(
        *head,
        content,
        digest((project_id, *head, given)),
        digest({"projectId": project_id, "taskId": task_id, **document}),
    )


def _as_given(value: str, limit: int) -> str:
    """Text that programs read: it is checked, but not tidied."""
    if len(value) > limit:
        raise Invalid("too_long", limit=limit, length=len(value))
    text.line(value, limit)
    return value


def _labels(labels: Any) -> Any:
    if len(labels) > MOST_LABELS:
        raise Invalid("too_many_items", limit=MOST_LABELS)
    for name, value in labels.items():
        if not _as_given(name, 64).strip():
            raise Invalid("label_unnamed")
        _as_given(value, 256)
    return labels


def _file(path: str) -> str:
    """Whether it exists is not checked: that would tell a mere token what is on the disk."""
    if not _as_given(path, LONGEST_PATH).startswith("/"):
        raise Invalid("path_not_absolute")
    return path


def _args(args: Any) -> Any:
    """Arguments reach the program exactly as given, so nothing is tidied."""
    if len(args) > MOST_ARGS:
        raise Invalid("too_many_items", limit=MOST_ARGS)
    if any("\0" in each for each in args):
        raise Invalid("unreadable_character")
    return args


def _timeout(seconds: Any) -> Any:
    if seconds < 1:
        raise Invalid("not_positive")
    if seconds > LONGEST_TIMEOUT_SECONDS:
        raise Invalid("number_too_large", limit=LONGEST_TIMEOUT_SECONDS)
    return seconds


def _only(allowed: object, code: str) -> Rule:
    def check(value: object) -> None:
        if value != allowed:
            raise Invalid(code)

    return check


def _draft(sent: Mapping[str, Any]) -> Draft:
    values = {name: sent[member] for name, member in _MEMBER_OF_FIELD.items()}
    typed = {name: str(value) for name, value in values.items() if value is not None}
    try:
        return fields.parse_draft(typed)
    except Invalid as refusal:
        renamed = [
            replace(each, field=_MEMBER_OF_FIELD.get(each.field or "")) for each in refusal.problems
        ]
        raise Invalid(refusal.code, renamed) from None


_SHARED_RULES: dict[str, Rule] = {
    "taskId": task_ids.parse,
    "occurredAt": required(partial(clock.parse_moment, zone=UTC)),
}
_COMMAND_RULES: dict[str, Rule] = {  # In the order of Command's fields.
    "name": required(fields.RULES["title"]),
    "description": fields.RULES["note"],
    "labels": _labels,
    "enabled": bool,
    "spec.file": required(_file),
    "spec.args": _args,
    "spec.timeoutSeconds": _timeout,
}
_PURCHASE_RULES: dict[str, Rule] = {
    "enabled": _only(True, "purchase_always_enabled"),
    "labels": _only({}, "purchase_has_no_labels"),
}
_MEMBER_OF_FIELD = {name: f"spec.{name}" for name in fields.RULES if name != "marketplace"} | {
    "title": "name",
    "note": "description",
    "goods": "spec.goods_id",
}


class Defined(NamedTuple):
    task_id: str
    kind: str
    revision: int
    replayed: bool = False
