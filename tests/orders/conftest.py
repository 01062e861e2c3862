import pytest

from tests.orders.desk import Desk


@pytest.fixture
def desk(time_machine, shop, admin):
    """Whatever a test does to orders, `buygate check` must find nothing wrong afterwards."""
    yield Desk(shop, admin)
    checked = shop.command("check")
    assert checked.exit_code == 0, checked.output
