"""The simulated shop. `make simulate` runs many seeds, and with `SEEDS=17` replays one."""

import pytest

from models import statements
from models.sales import concerns, gate
from models.sources import filling
from tests.simulation.days import Days
from tests.simulation.desk import Fault


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, _, last = metafunc.config.getoption("--seeds").partition("-")
        metafunc.parametrize("seed", range(int(first), int(last or first) + 1))


def test_each_customer_gets_what_they_last_asked_for_once(shop, time_machine, seed, request):
    days = Days(shop, time_machine, seed)
    days.live(days=5, orders_a_day=request.config.getoption("--orders-a-day"))
    sales, owner = len(days.world.lines), days.owner
    request.node.user_properties += [
        ("simulated", {"sales": sales, "purchases": len(days.world.purchases), "days": 5}),
        ("simulated", {"days whose whole margin was checked": days.margins_checked}),
    ]
    if days.is_calm:
        assert len(owner.wolves) <= sales // 200, [(code, o.story) for code, o in owner.wolves]


def _every_row_is_news(monkeypatch):
    monkeypatch.setattr(statements, "_timing", lambda *_: statements.Timing.PROVABLY_NEWER)


def _drafts_keep_their_source(monkeypatch):
    monkeypatch.setattr(filling, "follow", lambda *_: 0)


def _the_gate_does_not_ask_again(monkeypatch):
    monkeypatch.setattr(gate, "obstacles", lambda _tasks: {})


def _nobody_is_told_of_a_late_change(monkeypatch):
    monkeypatch.setattr(concerns, "_changed", lambda *_: {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spoil", "found"),
    [
        (_every_row_is_news, "with another|is wrong in|not wanted|Nothing is bought"),
        (_drafts_keep_their_source, "from an old source|is stuck|never empties"),
        (_the_gate_does_not_ask_again, "reported gone"),
        (_nobody_is_told_of_a_late_change, "is wrong in"),
    ],
)
def test_it_finds_each_broken_rule(new_shop, time_machine, monkeypatch, spoil, found):
    spoil(monkeypatch)

    def live():
        for seed in (1, 2, 3, 5, 6, 7, 9, 10):
            Days(new_shop(), time_machine, seed).live(days=5, orders_a_day=20)

    with pytest.raises(Fault, match=found):
        live()
