"""The simulated shop. `make simulate` runs many seeds, and `--seeds 17` replays one."""

from tests.simulation.days import Days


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
