import pytest

from blueprints import demo
from tests.support.shop import PASSWORD


@pytest.fixture
def busy_shop(shop):
    """A shop with tasks in every state."""
    demo.fill(PASSWORD)
    return shop
