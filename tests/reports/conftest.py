import pytest

from tests.reports.trading import Trader


@pytest.fixture
def trader(shop, time_machine):
    time_machine.set("2026-08-04T01:00:00Z")
    return Trader(shop)
