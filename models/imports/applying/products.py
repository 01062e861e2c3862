"""What the rows of a list of products do: each gives one variant its source."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Problem
from models.imports.changed_since_preview import Moment
from models.imports.effects import Decision, Effect, Report
from models.products.catalog import Catalog, Entry, Named
from models.products.tables import Product, Variant
from models.products.terms import OPTIONS, Supply, Terms
from models.sources import outdated, sources, typed
from models.tasks import fields, goods, wordings

EFFECTS = {
    "variant_again": "attention",
    "not_taken": "attention",
    "source_changed": "warning",
    "no_source": "warning",
    "source_added": "success",
    "source_same": "",
}


class Line(NamedTuple):
    named: Named
    given: dict[str, Any]  # The terms that the row has. A bare id has no marketplace.
    part: str = ""


class Placed(NamedTuple):
    row: int
    line: Line
    variants: list[Variant]


class Plan(NamedTuple):
    catalog: Catalog
    taught: dict[Entry, sources.Taught]
    first_parts: dict[Entry, str]  # The names that the file gives them.
    report: Report


def decide(actor: Actor, rows: Sequence[tuple[int, Line]]) -> Decision:
    as_of, expected = Moment.now(), _plan(actor.project_id, rows)

    def apply(tx: Write, _import_id: int) -> Report:
        plan = _plan(tx.project_id, rows) if as_of.is_outdated() else expected
        plan.catalog.save()
        for entry, name in plan.first_parts.items():
            Product.update(first_part=name).where(Product.id == entry.id).execute()
        sources.teach(tx, "source.imported", plan.taught)
        return plan.report

    return Decision(expected.report, apply)


def _plan(project_id: int, rows: Sequence[tuple[int, Line]]) -> Plan:
    catalog = Catalog(project_id, {line.named for _, line in rows})
    by_product = defaultdict(list)
    for row, line in rows:
        if line.given.keys().isdisjoint(OPTIONS):
            entry, some = catalog.all_of(line.named)
        else:
            entry, variant = catalog.find(line.named)
            some = [variant]
        by_product[entry].append(Placed(row, line, some))
    taught: dict[Entry, sources.Taught] = {}
    first_parts, effects, authorized = {}, [], outdated.authorized_by_variant(project_id)
    for entry, placed in by_product.items():
        if name := _name_of_first_part(entry, [each.line for each in placed]):
            first_parts[entry] = name
        lessons: dict[str, dict[int, Terms]] = {}
        for part, its in _by_part(entry, name or entry.product.first_part, placed).items():
            if len(entry.supplies.keys() | lessons.keys() | {part}) > sources.MOST_PARTS:
                why = Problem("too_many_parts", {"limit": sources.MOST_PARTS})
                effects += [Effect(each.row, "not_taken", [why]) for each in its]
                continue
            lessons[part], its_effects = _of_part(entry, part, its, authorized)
            effects += its_effects
        taught[entry] = {part: each for part, each in lessons.items() if each}
    return Plan(catalog, taught, first_parts, Report(sorted(effects, key=lambda each: each.row)))


def _name_of_first_part(entry: Entry, lines: list[Line]) -> str:
    """A file that names every part names the first too, unless it only adds one part."""
    if entry.product.first_part or len(entry.sources) > 1 or not all(each.part for each in lines):
        return ""
    goods_id = entry.supplies[""].shared.goods_id
    same = [each.part for each in lines if goods_id and each.given.get("goods_id") == goods_id]
    is_whole = not entry.source or len({wordings.plain(each.part) for each in lines}) > 1
    return same[0] if same else lines[0].part if is_whole else ""


def _by_part(entry: Entry, first: str, placed: list[Placed]) -> dict[str, list[Placed]]:
    keys = {wordings.plain(part): part for part in entry.supplies} | {wordings.plain(first): ""}
    found = defaultdict(list)
    for each in placed:
        found[keys.setdefault(wordings.plain(each.line.part), each.line.part)].append(each)
    return found


def _of_part(
    entry: Entry, part: str, placed: list[Placed], authorized: Counter[int]
) -> tuple[dict[int, Terms], list[Effect]]:
    supply = entry.supplies.get(part, Supply(None))
    alone = {each.variants[0].id for each in placed if len(each.variants) == 1}
    taught, first_rows, effects = dict[int, Terms](), dict[int, int](), []
    above = Terms()
    for row, line, some in placed:
        found, left = [Effect(row, "source_same")], 0
        # A row about a whole product leaves out the variants that have rows of their own.
        for variant in some if len(some) == 1 else [v for v in some if v.id not in alone]:
            if (first := first_rows.setdefault(variant.id, row)) != row:
                found.append(
                    Effect(row, "variant_again", [Problem("variant_again", {"row": first})])
                )
                break
            before = supply.terms(variant)
            # Later rows of a new product follow its first.
            start = before if before.goods_id or not before.units else above
            wanted = _wanted(start, line)
            says_what = not line.given.keys().isdisjoint(("goods_id", "units"))
            if variant.unconfirmed and not (says_what and len(some) == 1):
                found.append(Effect(row, "no_source", [Problem("variant_unconfirmed")]))
            elif _is_unclear(before, line):
                found.append(Effect(row, "not_taken", [Problem("marketplace_unclear")]))
            elif wanted.units and not wanted.goods_id:
                found.append(Effect(row, "no_source"))
            else:
                taught[variant.id] = wanted
                found.append(_effect(row, entry.terms_of(variant, part), wanted))
                left += authorized[variant.id] if found[-1].name == "source_changed" else 0
                if wanted.units and not above.goods_id:
                    above = wanted._replace(color="", size="")
        worst = min(found, key=lambda effect: list(EFFECTS).index(effect.name))
        notes = [Problem("still_authorized", {"count": left})] if left else []
        effects.append(worst._replace(reasons=[*worst.reasons, *notes]))
    return taught, effects


def _is_unclear(before: Terms, line: Line) -> bool:
    """Another bare id may be of the same marketplace, or of Pinduoduo as in an old export."""
    is_bare = "goods_id" in line.given and "marketplace" not in line.given
    is_elsewhere = before.marketplace != goods.PINDUODUO
    return is_bare and is_elsewhere and line.given["goods_id"] != before.goods_id


def _wanted(start: Terms, line: Line) -> Terms:
    given, named = line.given, line.named
    if given.get("goods_id", start.goods_id) != start.goods_id:
        given = {"marketplace": goods.PINDUODUO} | given
    if "goods_id" in given and not start.units:  # Naming goods is asking to buy them.
        given = {"units": 1} | given
    wanted = start.revised(given)
    if not (named.sold_variant and (wanted.color or wanted.size)):
        return wanted
    # Where it is sold with no colour, or no size, it is bought with none.
    return wanted._replace(
        color=wanted.color or ("" if named.color else fields.NONE),
        size=wanted.size or ("" if named.size else fields.NONE),
    )


def _effect(row: int, before: Terms, wanted: Terms) -> Effect:
    if before.units and not before.goods_id:
        return Effect(row, "source_added")
    old, new = typed.as_text(before._asdict()), typed.as_text(wanted._asdict())
    if not (changed := [name for name in new if new[name] != old[name]]):
        return Effect(row, "source_same")
    was = " / ".join(old[name] or "—" for name in changed)
    return Effect(
        row, "source_changed", [Problem("source_changes", {"fields": changed, "old": was})]
    )
