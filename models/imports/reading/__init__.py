"""From the text of rows to the values that `applying` takes. Each kind of file has a module."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, Protocol, cast

from models.access.actors import Actor
from models.imports.effects import Decision
from models.imports.kinds import Kind
from models.imports.plan import Plan
from models.imports.rows import Row


class Reading(Protocol):
    EFFECTS: dict[str, str]  # Name → the tone of its badge, with the most pressing first.

    def read(self, plan: Plan, rows: Sequence[Row]) -> None:
        """Give each row its value or its problems."""

    def show(self, value: Any) -> Mapping[str, str]:
        """A value as text, by the columns of the preview."""

    def decide(self, actor: Actor, plan: Plan) -> Decision: ...


def of(kind: Kind) -> Reading:
    module = import_module(f"{__name__}.{'sales' if kind.makes_drafts else kind.name}")
    return cast(Reading, module)
