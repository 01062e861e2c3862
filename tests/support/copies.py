"""Shops that take long to prepare. Each is prepared once, and every test gets a copy."""

import shutil

from models import installation
from models.database import db


class Copies:
    def __init__(self, folder):
        self._folder, self._times = folder, {}

    def prepare(self, name, shop, clock, steps):
        """Leave the shop and the clock as `steps` leaves them, and the shop newly started."""
        if db.shared:  # PostgreSQL's data is not in the folder.
            steps()
        else:
            kept = self._folder / name
            if name not in self._times:
                steps()
                installation.close()
                shutil.copytree(shop.folder, kept)
                self._times[name] = clock.now
            installation.close()
            shutil.rmtree(shop.folder)
            shutil.copytree(kept, shop.folder)
            clock.now = self._times[name]
        shop.restart()
