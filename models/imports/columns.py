"""What each column means: the user's word first, then that of last time, then the profile's."""

from collections.abc import Iterator

from models.errors import Invalid, Problem
from models.imports import headings, kinds, memory, profiles, proposals
from models.imports.choices import Choices
from models.imports.headings import IGNORE
from models.imports.kinds import Kind
from models.imports.layout import Column, Layout
from models.imports.profiles import Entry
from models.imports.rows import JOINED
from models.sheets.sheet import Sheet

_CAPS = ("total_price_cap", "unit_price_cap", "which_price")
_OF_THE_GOODS = (
    *("title", "goods", "color", "size", "quantity", "reference", *_CAPS),
    *("whose_price", "whose_total", "which_variant"),
)
_AFTER_THE_PROFILE = 1000


def find(
    project_id: int, sheet: Sheet, header: int, columns: list[Column], choices: Choices
) -> Layout:
    names, last = [column.heading for column in columns], memory.last_import(project_id, columns)
    kind = kinds.get(choices.kind or _kind_of(columns, last, choices))
    layout = Layout(kind, header, columns, profiles.recognize(names, [kind.name]))
    look_up(layout)
    if last and kind.name == (last.kind or "purchases"):
        _recall(layout, last)
    for name, meaning in choices.columns.items():
        for column in _named(layout, name):
            column.meaning, column.answered = _checked(kind, column, meaning), True
    _keep_the_best(layout)
    proposals.propose(layout, sheet.hidden_columns)
    for column in columns:
        if choices.accept and column.question and not column.is_open:
            column.question, column.answered = "", True
    return layout


def look_up(layout: Layout) -> None:
    """Give each column the meaning of its heading. The usual words fill a profile's gaps."""
    kind = layout.kind
    for column in layout.columns:
        column.entry = layout.profile.entry(column.forms)
    # A heading with a remark comes last: beside 数量, 数量(箱) is something else.
    for forms in (slice(1), slice(None)):
        taken = {_filled_by(kind, each.entry) for each in layout.columns if each.entry}
        for column in layout.columns:
            if column.entry or not (entry := usual_entry(kind, column.forms[forms])):
                continue
            may_repeat = entry.meaning in ("note", "changed_at", IGNORE, *kind.statuses)
            if may_repeat or _filled_by(kind, entry) not in taken:
                column.entry = entry._replace(slot=entry.slot + _AFTER_THE_PROFILE)
    for column in layout.columns:
        column.meaning = column.entry.meaning if column.entry else IGNORE


def usual_entry(kind: Kind, forms: list[str]) -> Entry | None:
    own = next(filter(None, map(kind.by_own_name.get, forms)), "")
    return profiles.usual(kind.name).entry(forms) or (Entry(own, rank=-1) if own else None)


def problems(layout: Layout) -> Iterator[Problem]:
    """What the user must settle about the columns, other than to accept what is proposed."""
    kind = layout.kind
    if not any(map(layout.filling, kind.needs)):
        yield Problem("no_needed_column", {"fields": kind.needs})
    yield from (question(column) for column in layout.columns if column.is_open)
    several = {*JOINED, "goods", *kind.statuses}
    for field in dict.fromkeys(f for column in layout.columns for f in kind.fills(column.meaning)):
        if len(rivals := layout.filling(field)) > 1 and field not in several:
            names = ", ".join(column.name for column in rivals)
            yield Problem("two_columns", {"columns": names, "fields": [field]})


def question(column: Column) -> Problem:
    return Problem(column.question, {"column": column.name, "meaning": column.meaning})


def _kind_of(columns: list[Column], last: memory.Last | None, choices: Choices) -> str:
    if last and last.kind in kinds.TO_BUY:
        return last.kind
    profile = profiles.recognize([column.heading for column in columns], kinds.NAMES)
    if profile.name or (last and last.kind):
        return profile.kinds[0] if profile.name or not last else last.kind
    words = {form for column in columns for form in column.forms}
    words |= set(map(headings.simple, choices.columns.values()))

    def signs(kind: str) -> int:
        return len(words & profiles.usual(kind).signs_as_compared)

    def meanings(kind: str) -> set[str]:
        entries = (usual_entry(kinds.get(kind), [word]) for word in words)
        return {entry.meaning for entry in entries if entry}

    sold = meanings("sales")
    if sold.isdisjoint(("quantity", "total_price_cap")) and signs("products"):
        return "products"
    if sold.isdisjoint(("title", "title_variant", "sku", "goods", "listing", "whose_link")):
        is_of_orders = signs("orders") or {"order_number", "tracking_number"} <= meanings("orders")
        if is_of_orders:
            return "orders"
    # In doubt it is sales: then the shop's own listing cannot be bought by mistake. But a shop's
    # own list may have a column that an export has too, such as a status.
    has_link = "listing" not in sold and not sold.isdisjoint(("goods", "whose_link"))
    has_options = not sold.isdisjoint(("color_as_sold", "size_as_sold")) and signs("sales") == 1
    says_what_to_buy = not sold.isdisjoint(_CAPS) and (has_link or has_options)
    is_a_list = says_what_to_buy and "sold_variant" not in sold
    return "sales" if signs("sales") and not is_a_list else "purchases"


def _filled_by(kind: Kind, entry: Entry) -> tuple[str, ...]:
    return *kind.fills(entry.meaning), entry.part.removeprefix("rest_of_")


def _recall(layout: Layout, last: memory.Last) -> None:
    layout.remembered = True
    for column, meaning in last.meanings.items():
        # A record with no kind has every column, and "ignore" for those that nobody looked at.
        is_unseen = not last.kind and meaning == IGNORE and column.meaning not in _OF_THE_GOODS
        if meaning and meaning in layout.kind.meanings and not is_unseen:
            column.meaning, column.answered = meaning, True


def _keep_the_best(layout: Layout) -> None:
    """An export has several amounts, say. The choice is the same each day, whichever are blank."""
    kind = layout.kind
    single = set(kind.meanings) - {*JOINED, *kind.statuses, "goods"}
    for field in single if layout.profile.name else single.intersection(kind.ranked):
        rivals = layout.filling(field)
        ranked = sorted(rivals, key=lambda c: c.entry.rank if c.entry and not c.answered else -2)
        for column in ranked[1:]:
            if not column.answered:
                column.meaning = IGNORE


def _named(layout: Layout, name: str) -> list[Column]:
    by_letter = [column for column in layout.columns if name.upper() == f"@{column.letter}"]
    wanted = headings.simple(name)
    by_heading = [column for column in layout.columns if column.heading and column.simple == wanted]
    if not (by_letter or by_heading):
        names = ", ".join(column.name for column in layout.columns)
        raise Invalid("no_such_column", name=name, columns=names)
    return by_letter or by_heading


def _checked(kind: Kind, column: Column, meaning: str) -> str:
    if meaning not in kind.meanings:
        raise Invalid("no_such_meaning", name=meaning, meanings=", ".join(kind.meanings))
    # To call an after-sales column a status is true, and must not change what its values mean.
    if meaning in kind.statuses[:1] and column.entry and column.entry.meaning in kind.statuses:
        return column.entry.meaning
    return meaning
