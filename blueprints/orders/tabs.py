"""What each tab of Orders shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from flask import Response, g, make_response, render_template, session, url_for

from blueprints.stores import choice
from models import clock
from models.answers import questions
from models.buying import attempts
from models.orders import (
    fitting,
    flags,
    groups,
    listing,
    shipments,
    shipping,
    unknown,
    waiting,
)
from models.orders.listing import Filter
from models.orders.tables import Order
from models.sales import deadlines
from models.tasks import listing as task_listing
from models.tasks import tasks
from models.tasks.states import NEEDS_REVIEW

KEPT = ("tab", "only", "buyer", "marketplace", "keyword", "store")

Context = dict[str, Any]


def render(wanted: Filter) -> Response:
    project_id = g.actor.project_id
    counts = waiting.counts(project_id, clock.now(), choice.chosen())
    sizes = {
        "review": counts.to_review,
        "pay": counts.to_pay,
        "ship": counts.to_ship,
        "refunds": counts.refunds_owed,
        "all": counts.orders,
    }
    first_with_work = next((tab for tab, size in sizes.items() if size), "all")
    wanted = replace(wanted, tab="search" if wanted.keyword else wanted.tab or first_with_work)
    context = _TABS[wanted.tab](project_id, wanted) | {"counts": counts, "sizes": sizes}
    page = make_response(render_template(f"orders/tab_{wanted.tab}.html", wanted=wanted, **context))
    # The page that confirms a new shipments file also starts its download, with no script.
    if wanted.tab == "ship" and (made := session.pop("download", None)):
        page.headers["Refresh"] = f"0; url={url_for('shipments.download', file_id=made)}"
    return page


def rows(some: Sequence[Order]) -> Context:
    """What a table of these orders needs."""
    its_tasks = tasks.keyed([order.task_row for order in some])
    return {
        "orders": some,
        "tasks": its_tasks,
        "ship_by": deadlines.of_sales({task.sale_id for task in its_tasks.values()}),
        "flags": flags.of(some, its_tasks),
        "parcels": shipping.parcels_of([order.id for order in some]),
    }


def _review(project_id: int, wanted: Filter) -> Context:
    """Each part has its first page, unless one is shown alone."""
    wanted = wanted if wanted.only else replace(wanted, after=None)
    shown = [wanted.only] if wanted.only else listing.TABS["review"]
    context: Context = {}
    if "tasks" in shown:
        under_review = task_listing.Filter(
            status=NEEDS_REVIEW, before=wanted.after, store=wanted.store
        )
        context["review"] = review = task_listing.find(project_id, under_review).page
        context["attempts"] = attempts.buyers_to_ask(review.items)
        context["answers"] = fitting.orders_for(project_id, review.items)
    if "unknown" in shown:
        context["unknown"] = page = unknown.page(project_id, wanted.after)
        fits = fitting.tasks_for(project_id, [each.total_price for each in page.items])
        context["fits"] = {
            o.id: fits[o.total_price] for o in page.items if fitting.can_fit(o.progress)
        }
    if "alerts" in shown:
        context["alerts"] = questions.page(g.actor, wanted.after, "orders", wanted.store)
    return context


def _pay(project_id: int, wanted: Filter) -> Context:
    newest = groups.newest(project_id)  # First, so that no order newer than it can be missed.
    page = listing.to_pay(project_id, wanted)
    every = [] if wanted.store else groups.of(project_id)  # An account buys for every store.
    return rows(page.items) | {"page": page, "groups": every, "newest": newest}


def _ship(project_id: int, wanted: Filter) -> Context:
    page = listing.to_ship(project_id, wanted)
    filing = [
        (
            store,
            waiting.count(waiting.to_file(project_id, store)),
            shipments.page(project_id, store, None).items[:1],
        )
        for store in ([wanted.store] if wanted.store else choice.every())
    ]
    return rows(page.items) | {"page": page, "filing": filing}


def _refunds(project_id: int, wanted: Filter) -> Context:
    page = listing.owed(project_id, wanted)
    return rows(page.items) | {"page": page, "owed": waiting.owed(project_id, wanted.store)}


def _all(project_id: int, wanted: Filter) -> Context:
    page = listing.every(project_id, wanted)
    return rows(page.items) | {"page": page}


def _search(project_id: int, wanted: Filter) -> Context:
    found = listing.search(g.actor, wanted.keyword)
    strays = unknown.numbered(project_id, found.missing or [wanted.keyword] * (not found.orders))
    return rows(found.orders) | {"found": found, "strays": strays}


_TABS: dict[str, Callable[[int, Filter], Context]] = {
    "review": _review,
    "pay": _pay,
    "ship": _ship,
    "refunds": _refunds,
    "all": _all,
    "search": _search,
}
