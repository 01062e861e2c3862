import pytest

from models.maintenance import checking
from tests.support.trading import Trade


@pytest.fixture
def trade(time_machine, shop):
    yield Trade(shop, time_machine)
    assert checking.faults() == []
