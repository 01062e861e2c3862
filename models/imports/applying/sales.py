"""What the rows of sales or of a purchase list do, as the preview and the report say it."""

from collections.abc import Collection, Sequence
from typing import Any

from models import money
from models.access.actors import Actor
from models.access.writing import Write
from models.errors import Problem
from models.imports.changed_since_preview import Moment
from models.imports.effects import Decision, Effect, Report
from models.imports.row_stores import RowStores
from models.sales import drafting, following, importing, stores
from models.sales.following import Plan
from models.sales.importing import Result
from models.sales.rows import BUY, SaleRow, Statement
from models.sales.steps import Steps
from models.sales.stored import StoredSale
from models.tasks import wordings
from models.tasks.states import DRAFT, IN_TIME
from models.tasks.tasks import Task

EFFECTS = {
    **{"stopped": "attention", "changed": "warning", "held": "warning", "differs": "warning"},
    **{"incomplete": "warning", "new": "success", "filled": "success"},
    **{"known": "", "not_to_buy": ""},
}
_AS_FIELDS = {"amount": "sale_amount", "refunded": "customer_refunded", "status": "sale_status"}
_OF_THE_SUPPLIER = ("goods_id", "color", "size", "total_price_cap")


def decide(
    actor: Actor, rows: Sequence[SaleRow], file_key: int, of_rows: RowStores, again: Collection[int]
) -> Decision:
    """`again` has the numbers of the rows that someone chose to buy again."""

    def deciding() -> tuple[Moment, dict[str, int], Plan, Report]:
        moment, new = Moment.now(), of_rows.new_numbers(actor.project_id)
        numbers = of_rows.known | new
        results, plan = importing.decide(actor.project_id, rows, file_key, numbers, again)
        return moment, new, plan, _report(results, plan.steps)

    expected = deciding()

    def apply(tx: Write, import_id: int) -> Report:
        moment, new, plan, report = expected
        if moment.is_outdated(plan.steps.sale_ids):
            _, new, plan, report = deciding()
        stores.add(tx, new)
        following.apply(tx, plan, "task.imported", import_number=import_id)
        return report

    return Decision(expected[-1], apply, lambda: expected[2].prepare())


def _report(results: Sequence[Result], steps: Steps) -> Report:
    drafts = [new.draft for its in steps.new.values() for new in its]
    total = sum(draft.total_price_cap or 0 for draft in drafts)
    return Report(
        [_effect(each, steps) for each in results], len(drafts), total, steps.lacks_sources
    )


def _effect(result: Result, steps: Steps) -> Effect:
    row = result.match.row
    if not result.sales:
        return Effect(row.number, "not_to_buy", [Problem(f"status_{row.said.status}")])
    found = [_of_sale(result, sale, steps) for sale in result.sales]
    name, reasons, task = (
        min(found, key=lambda each: list(EFFECTS).index(each[0])) if found[1:] else found[0]
    )
    new = steps.new.get(result.sales[0].id) if result.is_new or result.may_repeat else None
    task_id = task.task_id if task else ""
    return Effect(
        row.number, name, reasons, task_id, new[0].draft if new else None, result.may_repeat
    )


def _of_sale(
    result: Result, sale: StoredSale, steps: Steps
) -> tuple[str, list[Problem], Task | None]:
    new, task = steps.new.get(sale.id, []), sale.task
    raised = [a for a in sale.alerts if a.is_open and not a.id and a.sale_id == sale.id]
    if result.is_new and raised:
        return "held", *_why_held(result, raised[0].code)
    if new and (result.is_new or not raised):
        obstacles = [problem for each in new for problem in each.obstacles]
        if sale.wish.of_shop and not all(e.draft.goods_id or e.draft.goods_url for e in new):
            obstacles = _for_want_of_a_source(obstacles)
        return "incomplete" if obstacles else "new", obstacles, None
    if result.match.repeats:
        return "known", [Problem("duplicate_row", {"row": result.match.repeats.row.number})], task
    if not task:
        if raised:
            return "held", [Problem("held", {"alert": raised[0].code})], None
        status = "gift" if sale.is_wanted else "cancel" if sale.is_canceled else "skip"
        return "not_to_buy", [Problem(f"status_{status}")], None
    name, code, facts = _of_task(result, sale, task, steps)
    if raised and name not in ("stopped", "changed"):
        name, code, facts = "held", "held", {"alert": raised[0].code}
    return name, [Problem(code, {"task": task.task_id, "task_status": task.status} | facts)], task


def _for_want_of_a_source(obstacles: Sequence[Problem]) -> list[Problem]:
    """What the source will give is not for anyone to type into the draft."""
    found = [Problem("needs_source")]
    for each in obstacles:
        if each.code != "incomplete":
            found.append(each)
        elif rest := [name for name in each.facts["fields"] if name not in _OF_THE_SUPPLIER]:
            found.append(Problem(each.code, {"fields": rest}))
    return found


def _why_held(result: Result, code: str) -> tuple[list[Problem], Task | None]:
    match = result.match
    if match.repeats:
        return [Problem("held_repeat", {"row": match.repeats.row.number})], None
    if code == "maybe_same" and match.sale and (earlier := match.sale.task):
        facts = {"task": earlier.task_id, "task_status": earlier.status}
        return [Problem("held_beside", facts)], earlier
    return [Problem("held", {"alert": code})], None


def _of_task(
    result: Result, sale: StoredSale, task: Task, steps: Steps
) -> tuple[str, str, dict[str, Any]]:
    heard, said = result.heard, result.match.row.said
    stage = (
        "late" if task.status not in IN_TIME else "draft" if task.status == DRAFT else "authorized"
    )
    if task.id in steps.canceled or (sale.living and sale.is_canceled and heard.news):
        return "stopped", f"stopped_{stage}", {}
    if task.id in steps.revived:
        return "changed", "wanted_again", {}
    if not sale.living:
        if said.status == BUY and sale.is_canceled:
            return "differs", "duplicate_canceled", {}
        return "known", "duplicate_abandoned", {}
    changed = [*heard.changed, *(name for name in heard.added if name in ("note", "refunded"))]
    if task.id in steps.recalled:
        return "changed", "changed_authorized", _named(changed or heard.added)
    if changed and (task.status != DRAFT or heard.changed or "refunded" in changed):
        is_felt = stage == "late" and not {*changed}.isdisjoint(
            (*drafting.WISHED, "sku", "ship_to")
        )
        code = (
            "changed_draft" if stage == "draft" else "changed_late" if is_felt else "changed_sale"
        )
        return "changed", code, _named(changed)
    if heard.outdated:
        return "differs", "duplicate_older", _named(heard.outdated)
    edit = steps.edited.get(task.id)
    if difference := _difference(said, task._replace(**edit.columns) if edit else task):
        return "differs", "duplicate_differs", difference
    if edit and stage == "draft":
        return "filled", "duplicate_fills", {}
    return "known", "duplicate", {}


def _named(names: Collection[str]) -> dict[str, Any]:
    return {"fields": [_AS_FIELDS.get(name, name) for name in names]}


def _difference(said: Statement, task: Task) -> dict[str, Any]:
    """Where a person's correction, or an authorization, stands against what the row says."""
    names = [
        name
        for name in _OF_THE_SUPPLIER
        if (here := getattr(said, name)) and (there := getattr(task, name))
        if here != there and wordings.option(str(here)) != wordings.option(str(there))
    ]

    def shown(of: Statement | Task) -> str:
        cap = f"¥{money.show(of.total_price_cap or 0)}"
        return " / ".join(cap if n == "total_price_cap" else getattr(of, n) for n in names)

    return {"here": shown(said), "there": shown(task)} if names else {}
