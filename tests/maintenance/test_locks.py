"""The locks between commands, servers and backups."""

from models import files
from tests.support.shop import race


def test_of_two_that_come_together_one_gets_the_lock(shop):
    def take():
        try:
            with files.lock(shop.folder / "a.lock"):
                return True
        except TimeoutError:
            return False

    assert all(any(race(take, take)) for _ in range(500))
