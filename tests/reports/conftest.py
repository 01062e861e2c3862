import pytest

from tests.reports.trading import Trader


@pytest.fixture
def trader(shop, time_machine):
    """Whatever a test does, the stored totals must be right afterwards."""
    time_machine.set("2026-08-04T01:00:00Z")
    yield Trader(shop)
    checked = shop.command("check")
    assert checked.exit_code == 0, checked.output
