"""What the rows of a list of products do: each gives one variant its source."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Problem
from models.imports.effects import Decision, Effect, Report
from models.imports.moment import Moment
from models.products.catalog import Catalog, Entry, Named
from models.products.tables import Variant
from models.products.terms import OPTIONS, Terms
from models.sources import sources, typed
from models.tasks import fields

EFFECTS = {
    "variant_again": "attention",
    "source_changed": "warning",
    "no_source": "warning",
    "source_added": "success",
    "source_same": "",
}


class Line(NamedTuple):
    named: Named
    given: dict[str, Any]  # The terms that the row has.


class Lessons:
    """What the rows would teach each product at this moment."""

    def __init__(self, project_id: int, rows: Sequence[tuple[int, Line]]) -> None:
        self.catalog = Catalog(project_id, {line.named for _, line in rows})
        self.taught: dict[Entry, dict[int, Terms]] = defaultdict(dict)
        self._first_rows: dict[int, int] = {}
        found = [self._named_by(line) for _, line in rows]
        alone = {some[0] for _, some in found if len(some) == 1}
        effects = []
        for (row, line), (entry, some) in zip(rows, found, strict=True):
            # A row about a whole product leaves out the variants that have rows of their own.
            its = some if len(some) == 1 else [v for v in some if v not in alone]
            each = [self._learn(row, line, entry, variant.id) for variant in its]
            each.append(Effect(row, "source_same"))
            effects.append(min(each, key=lambda effect: list(EFFECTS).index(effect.name)))
        self.report = Report(effects)

    def _named_by(self, line: Line) -> tuple[Entry, list[Variant]]:
        if line.given.keys().isdisjoint(OPTIONS):
            return self.catalog.all_of(line.named)
        entry, variant = self.catalog.find(line.named)
        return entry, [variant]

    def _learn(self, row: int, line: Line, entry: Entry, variant_id: int) -> Effect:
        if (first := self._first_rows.setdefault(variant_id, row)) != row:
            return Effect(row, "variant_again", [Problem("variant_again", {"row": first})])
        before = start = entry.terms[variant_id]
        if not entry.source and (above := next(iter(self.taught[entry].values()), None)):
            # Later rows of a new product follow its first.
            start = above._replace(color="", size="")
        wanted = start._replace(**line.given)
        if not wanted.goods_id:
            return Effect(row, "no_source")
        named = line.named
        if named.sold_variant and (wanted.color or wanted.size):
            # Where it is sold with no colour, or no size, it is bought with none.
            wanted = wanted._replace(
                color=wanted.color or ("" if named.color else fields.NONE),
                size=wanted.size or ("" if named.size else fields.NONE),
            )
        self.taught[entry][variant_id] = wanted
        if not before.goods_id:
            return Effect(row, "source_added")
        old, new = typed.as_text(before._asdict()), typed.as_text(wanted._asdict())
        if changed := [name for name in new if new[name] != old[name]]:
            was = " / ".join(old[name] or "—" for name in changed)
            why = Problem("source_changes", {"fields": changed, "old": was})
            return Effect(row, "source_changed", [why])
        return Effect(row, "source_same")


def decide(actor: Actor, rows: Sequence[tuple[int, Line]]) -> Decision:
    as_of, expected = Moment.now(), Lessons(actor.project_id, rows)

    def apply(tx: Write, _import_id: int) -> Report:
        lessons = Lessons(tx.project_id, rows) if as_of.is_outdated() else expected
        lessons.catalog.save()
        sources.teach(tx, "source.imported", lessons.taught)
        return lessons.report

    return Decision(expected.report, apply)
