"""What a product's drafts are waiting to be told. A question is one row on the Products page."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from models.access.actors import Actor
from models.access.writing import Replay, Write
from models.errors import Invalid, Problem
from models.products import terms
from models.products.catalog import Entry
from models.products.tables import Variant
from models.products.terms import Terms
from models.rules import parse_fields
from models.sources import merging, sources, typed
from models.sources.sources import Saved, Versions
from models.tasks import fields


class Question(NamedTuple):
    """About one part of some variants that are alike. Its answer changes no other variant."""

    entry: Entry
    part: str
    variants: list[Variant]
    at: str  # The scope of its fields.

    @property
    def is_doubt(self) -> bool:
        """Whether the product's source fits these variants at all."""
        return bool(self.variants[0].unconfirmed)

    @property
    def offered(self) -> dict[str, str]:
        """A doubt has no units, so that saving the page unread does not settle it."""
        values = typed.as_text(self.terms(self.variants[0])._asdict())
        return values | {"units": ""} if self.is_doubt else values

    @property
    def options(self) -> list[typed.Option]:
        return typed.options(self.variants, lambda kind, v: getattr(self.terms(v), kind))

    def terms(self, variant: Variant) -> Terms:
        return self.entry.supplies[self.part].terms(variant)


class Answer(NamedTuple):
    given: dict[str, Any]  # The terms that differ from those offered.
    wordings: dict[str, str]  # By the option's key.
    reworded: set[str]  # The keys of those that differ from what was offered.


def of(entry: Entry) -> list[Question]:
    groups: dict[tuple[Any, ...], list[Variant]] = defaultdict(list)
    seen = Counter[tuple[Any, ...]]()
    for variant in sorted(entry.variants, key=lambda each: (each.unconfirmed, each.id)):
        if variant.unconfirmed:
            # Two SKUs with the same colour and size need an answer each.
            alike = variant.listed_as_id, entry.pack(variant)
            seen[twins := (*alike, *(terms.option_key(n, variant) for n in terms.OPTIONS))] += 1
            for part in entry.supplies:
                groups[part, *alike, seen[twins]].append(variant)
        for part, its in () if variant.unconfirmed else entry.parts(variant.id).items():
            if not its.is_complete:
                groups[part, its._replace(color="", size="")].append(variant)
    found: list[Question] = []
    for (part, *_), some in groups.items():
        is_plain = not (found or some[0].unconfirmed)
        at = typed.scope(entry, part) + ("" if is_plain else f"v{some[0].id}")
        found.append(Question(entry, part, some, at))
    return found


def answer(actor: Actor, key: str, versions: Versions, form: Mapping[str, str]) -> Saved:
    """Save the rows that a form has, all or none. A row that is left blank keeps waiting."""

    def change(tx: Write) -> Saved:
        changes, takers, problems = {}, [], list[Problem]()
        for id_, version in versions.items():
            entry = sources.get(tx.project_id, id_)
            try:
                if form.get(f"same_as@{id_}", "").strip():
                    takers.append(sources.as_seen(tx, id_, version))
                elif taught := _taught(entry, form):
                    changes[entry] = sources.having(sources.as_seen(tx, id_, version), taught)
            except Invalid as refusal:
                problems += refusal.problems
        if problems:
            raise Invalid("invalid_fields", problems)
        # First the sources, since a row may take that of another row on the same page.
        saved = [sources.replace(tx, "source.saved", changes)]
        saved += [_take_source(tx, entry.id, form) for entry in takers]
        return Saved(*map(sum, zip(*saved, strict=True)))

    request = (sorted(versions.items()), typed.among(form))
    return sources.once(actor, Replay("source.answer", key, request), change)


def _taught(entry: Entry, form: Mapping[str, str]) -> sources.Taught:
    taught: dict[str, dict[int, Terms]] = defaultdict(dict)
    skipped = []
    for question in of(entry):
        said = _read(question, form)
        first = question.terms(question.variants[0])
        if question.is_doubt and not first.goods_id and "goods_id" not in said.given:
            # It follows the row that has just given its product a source.
            above = next(iter(taught.get(question.part, {}).values()), first)
            first = above._replace(color="", size="")
        its = first.revised(said.given)
        is_unanswered = question.is_doubt and "units" not in said.given
        if is_unanswered or (its.units and not its.goods_id):
            if said.given.keys() - {"units"} or said.reworded or said.given.get("units", 1) != 1:
                field = f"{'units' if is_unanswered else 'goods'}@{question.at}"
                raise Invalid("invalid_fields", [Problem("required", field=field)])
            skipped.append(question)
        elif any(f"{name}@{question.at}" in form for name in typed.SHARED):
            typed.require_buyable(its, question.at)
            for variant in question.variants:
                known = question.terms(variant).revised(said.given)
                taught[question.part][variant.id] = _worded(its, known, variant, said.wordings)
    answered = {id_ for its in taught.values() for id_ in its}
    # A variant is confirmed with all of its parts, or not at all.
    if half := [each for each in skipped if each.is_doubt and each.variants[0].id in answered]:
        raise Invalid("invalid_fields", [Problem("required", field=f"units@{q.at}") for q in half])
    return taught


def _take_source(tx: Write, product_id: int, form: Mapping[str, str]) -> Saved:
    """Make a new listing one of an existing product's, with whatever else its rows say."""
    moved, field = sources.get(tx.project_id, product_id), f"same_as@{product_id}"
    kept = merging.named(tx.project_id, form[field], moved, field)
    if not kept.sources:
        raise Invalid("invalid_fields", [Problem("no_source_to_take", field=field)])
    answers = [(question, _read(question, form)) for question in of(moved) if not question.part]
    if any("goods_id" in said.given for _, said in answers):
        raise Invalid("invalid_fields", [Problem("goods_or_product", field=field)])
    merging.join(tx, moved, kept)
    taught = {}
    for question, said in answers:
        for variant in question.variants:
            known = kept.supplies[""].terms(variant)
            its = known.revised(said.given)
            # The supplier's wording is worth more than the sold one that the row offered for it.
            offers = {
                key: said.wordings[key]
                for name in terms.OPTIONS
                if (key := terms.option_key(name, variant)) in said.wordings
                and (key in said.reworded or not getattr(known, name))
            }
            if "units" in said.given or not variant.unconfirmed:
                taught[variant.id] = _worded(its, known, variant, offers)
    saved = sources.store(tx, [kept])
    worded = sources.teach(tx, "source.saved", {kept: {"": taught}})
    return Saved(1, max(saved.drafts, worded.drafts))


def _read(question: Question, form: Mapping[str, str]) -> Answer:
    offered = {name: question.offered[name] for name in typed.SHARED}
    options = {o.key: o.offered for o in question.options if f"{o.key}@{question.at}" in form}
    rules = {name: typed.RULES[name] for name in offered} | dict.fromkeys(options, fields.variant)
    shown = {f"{name}@{question.at}": value for name, value in offered.items()}
    parsed = parse_fields(
        {f"{n}@{question.at}": rule for n, rule in rules.items()}, {**shown, **form}
    )
    values = dict(zip(rules, parsed.values(), strict=True))
    changed = {n: values[n] for n in offered if values[n] != rules[n](offered[n])}
    if "shipping" in changed:
        changed["shipping"] = changed["shipping"] or 0
    given = typed.as_terms(changed, question.terms(question.variants[0]).marketplace)
    reworded = {key for key in options if values[key] not in ("", fields.variant(options[key]))}
    return Answer(given, {key: values[key] for key in options}, reworded)


def _worded(its: Terms, known: Terms, variant: Variant, wordings: Mapping[str, str]) -> Terms:
    if not its.goods_id:
        return its
    return its._replace(
        color=wordings.get(terms.option_key("color", variant), known.color),
        size=wordings.get(terms.option_key("size", variant), known.size),
    )
