"""Rows are decided before the write lock is taken, while buyers go on working."""

import pytest

from models.imports import preview
from models.sales import importing, stored
from models.tasks import tasks
from tests.imports.samples import HEADER, row, text
from tests.support.selling import stopped


def file(*statuses):
    rows = ([*row(reference=f"A{number}"), status] for number, status in enumerate(statuses))
    return text([[*HEADER, "订单状态"], *rows])


@pytest.fixture
def matchings(monkeypatch, importer, admin, device):
    """A0 is authorized, and a buyer gets permission for it just after the next decision.

    Someone also exports the table then.
    """
    importer.accepts(file("待发货"))
    assert admin.start(tasks.select("task")).status_code == 200
    decide, matcher, made = preview.decide, importing.decide, []

    def then_buy(*arguments):
        decision = decide(*arguments)
        device.fenced()
        assert admin.get("/exports?format=csv").status_code == 200
        return decision

    monkeypatch.setattr(preview, "decide", then_buy)
    monkeypatch.setattr(importing, "decide", lambda *given: made.append(1) or matcher(*given))
    return made


def test_buying_what_the_file_leaves_alone_costs_no_second_decision(importer, matchings):
    assert len(importer.accepts(file("待发货", "待发货"))) == 1
    assert len(matchings) == 1


@pytest.mark.parametrize(
    ("status", "asked"), [("已取消", {"T000001": ["canceled_after_order"]}), ("已发货", {})]
)
def test_a_task_that_passed_the_fence_meanwhile_is_not_stopped(importer, matchings, status, asked):
    importer.accepts(file(status))
    [task] = tasks.select("task")
    assert (task.status, stopped(), len(matchings)) == ("SUBMITTING", asked, 2)


def test_many_cancellations_load_their_sales_together(importer, monkeypatch):
    importer.accepts(file(*["待发货"] * 30))
    load, loads = stored.load, []
    monkeypatch.setattr(stored, "load", lambda ids: loads.append(1) or load(ids))
    importer.accepts(file(*["已取消"] * 30))
    assert {task.status for task in tasks.select("task")} == {"CANCELED"}
    assert len(loads) < 5
