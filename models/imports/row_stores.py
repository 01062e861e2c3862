"""Which store each row of a file is from: the user's word, then its column, then last time's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from models import text
from models.errors import Invalid, Problem
from models.imports import memory
from models.imports.layout import Layout
from models.imports.rows import Row
from models.sales import stores
from models.sales.stored import FIRST_STORE
from models.sales.stores import Store
from models.tasks import wordings

_LONGEST_NAME = 100


@dataclass
class RowStores:
    """A store is given by its name, or as #2 by its number, since the first may have no name."""

    every: Mapping[int, Store] = field(default_factory=dict)
    named: Collection[str] = ()  # In the file's column.
    known: dict[str, int] = field(default_factory=dict)
    chosen: str = ""  # For every row.
    usual: str = ""  # For the rows that name none.
    topics: list[str] = field(default_factory=list)  # What the store is remembered for.
    first_is_free: bool = False  # A new name is the first store's, and adds none.
    question: Problem | None = None

    def of(self, row: Row) -> str:
        return self.chosen or _named_in(row) or self.usual

    @property
    def used(self) -> list[str]:
        return (
            [self.chosen]
            if self.chosen
            else [*filter(None, {self.usual} - {*self.named}), *self.named]
        )

    @property
    def new(self) -> list[str]:
        return [name for name in self.used if name not in self.known]

    def name(self, given: str) -> str:
        """Blank for a first store that has none."""
        return self.every[self.known[given]].name if given in self.known else given

    def new_numbers(self, project_id: int) -> dict[str, int]:
        return stores.numbers(project_id, self.new, self.first_is_free)

    def answers(self, project_id: int) -> dict[str, str]:
        """Those to remember, once the new stores have been added."""
        given = self.chosen or self.usual or next(iter(self.named), "")
        number = (self.known | self.new_numbers(project_id)).get(given)
        return dict.fromkeys(self.topics, str(number)) if number else {}


def settle(
    project_id: int, layout: Layout, rows: Collection[Row], typed: str, answers: Mapping[str, str]
) -> RowStores:
    every, in_rows = stores.every(project_id), dict.fromkeys(map(_named_in, rows))
    named = [name for name in in_rows if name]
    found = RowStores(every, named, {f"#{number}": number for number in every})
    try:
        found.chosen = text.line(typed, _LONGEST_NAME)
        if (
            found.chosen[:1] == "#"
            and found.chosen[1:].isdigit()
            and found.chosen not in found.known
        ):
            raise Invalid("no_such_store", name=found.chosen)
    except Invalid as refusal:
        found.chosen, found.question = "", refusal.as_problem("new_store")

    by_name = {wordings.plain(each.name): number for number, each in every.items() if each.name}
    for name in filter(None, (found.chosen, *named)):
        # A column may go on naming a store as its platform does, whatever the shop calls it.
        alias = answers.get(_of_name(name)) if name != found.chosen else None
        if number := by_name.get(wordings.plain(name)) or int(alias or 0):
            found.known.setdefault(name, number)

    if len(named) == 1:
        found.topics, found.usual = [_of_name(named[0])], named[0]
    elif "" in in_rows:
        found.topics = [f"store:{memory.key_of(layout.columns)}"]
        only = FIRST_STORE if len(every) == 1 and not named else 0
        number = int(answers.get(found.topics[0], only))
        found.usual = f"#{number}" if number else ""
    if layout.profile.exact:  # Our own export leaves blank a first store that has no name.
        found.topics, found.usual = [], f"#{FIRST_STORE}" * ("" in in_rows)
    if "" in in_rows and not (found.chosen or found.usual or found.question):
        found.question = Problem("which_store")
    if found.new and not every[FIRST_STORE].name and not found.known.keys() & found.used:
        # A column that was there before stores had names speaks of the store that has its sales.
        is_as_before = layout.remembered and len(every) == len(named) == 1 and not found.chosen
        found.first_is_free = is_as_before or not stores.first_has_sales(project_id)
    return found


def _named_in(row: Row) -> str:
    return " ".join(row.typed.get("store", "")[:_LONGEST_NAME].split())


def _of_name(name: str) -> str:
    return f"store named:{wordings.plain(name)}"
