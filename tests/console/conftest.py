import pytest

from blueprints.console import machine
from tests.console.scripts import PROFILE, Script


@pytest.fixture
def shop(new_shop):
    shop = new_shop(profile=PROFILE)
    yield shop
    if here := shop.app.extensions.get(machine.EXTENSION):
        here.runner.stop()


@pytest.fixture
def script(shop, owner):
    return Script(shop, "owner")
