import pytest

from tests.stores.keeping import Keeper


@pytest.fixture
def keeper(time_machine, shop):
    time_machine.set("2026-08-04T09:00:00+08:00")
    return Keeper(shop)
