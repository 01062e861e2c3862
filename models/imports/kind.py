"""What a kind of file must say about itself. The rest of the flow is the same for all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from models.access.actors import Actor, Role
from models.errors import Problem
from models.imports import headings
from models.imports.effects import Decision
from models.imports.statuses import Statuses
from models.rules import Rule

if TYPE_CHECKING:
    from models.imports.layout import Layout
    from models.imports.planning import Plan


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]
    typed: dict[str, str] = field(default_factory=dict)  # By meaning, without the blank ones.
    status: str = ""  # What its status columns ask for, if it has any.
    value: Any = None  # What its kind has read, unless it has problems.
    problems: list[Problem] = field(default_factory=list)
    skipped: Problem | None = None  # Why it is passed over, though it is a row.

    def refuse(self, problem: Problem) -> None:
        """For a fault that makes all its cells suspect."""
        self.typed, self.value, self.problems = {}, None, [problem]


@dataclass(frozen=True)
class Kind:
    name: str  # Worded by the label "kind.NAME".
    # A meaning, or the code of a question → its headings. A meaning's name is a heading too.
    headings: Mapping[str, Sequence[str]]
    needs: tuple[str, ...]  # A file must have a column for one of these.
    read: Callable[[Row], Any]  # Raises Invalid with a problem for each bad cell.
    decide: Callable[[Actor, "Plan"], Decision]
    effects: Mapping[str, str]  # Name → the tone of its badge, with the most pressing first.
    shown: tuple[str, ...]  # The preview's columns. Those that are blank are left out.
    show: Callable[[Any], Mapping[str, str]]  # A value as text, by those columns.
    role: Role = Role.CLERK
    statuses: Statuses | None = None
    # The meaning that holds together the rows of one order, of which later ones may be blank.
    order: str = ""
    # Meanings for which a file may have several known headings, of which the first listed is read.
    ranked: tuple[str, ...] = ()
    # Meanings that fill other fields than the one of their own name.
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    given: Mapping[str, Rule] = field(default_factory=dict)  # May be typed once, for every row.
    # Has the last word on the columns that the user has said nothing about.
    examine: Callable[["Layout"], None] = lambda layout: None

    @cached_property
    def meanings(self) -> list[str]:
        named = (name for name in self.headings if name not in headings.NOT_MEANINGS)
        return [*named, headings.IGNORE]

    @cached_property
    def by_heading(self) -> dict[str, str]:
        """In the order of the lists. Of two lists that have a heading, the first counts."""
        found = {headings.plain(name): name for name in self.meanings[:-1]}
        for meaning, words in self.headings.items():
            for word in words:
                found.setdefault(headings.plain(word), meaning)
        return found

    def fills(self, meaning: str) -> tuple[str, ...]:
        return () if meaning in headings.NOT_MEANINGS else self.fields.get(meaning, (meaning,))
