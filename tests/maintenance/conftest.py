import pytest

from tests.support import busy


@pytest.fixture
def busy_shop(shop):
    """A shop with tasks in every state."""
    busy.fill(shop)
    return shop
