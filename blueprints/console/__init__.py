"""The local console and /api/v3. A server imports this package only if its profile opts in."""

import atexit
import os
from typing import TYPE_CHECKING

from models import installation
from models.errors import CannotStart

if TYPE_CHECKING:
    from flask import Flask


def install(app: "Flask") -> None:
    home = installation.current()
    if home.settings.database_url:
        raise CannotStart("console_needs_sqlite", profile=home.settings.profile)
    if os.name != "posix":
        raise CannotStart("console_needs_posix", profile=home.settings.profile)

    # These need POSIX, while `buygate task` and `buygate --help` must load anywhere.
    from blueprints.console import api, editor, machine, pages
    from models.console import presence, proof_files, runner

    if not proof_files.keeps_ownership(home.folder):
        raise CannotStart("console_needs_posix", profile=home.settings.profile)
    here = machine.Machine(presence.Presence(home), runner.Runner(home))
    app.extensions[machine.EXTENSION] = here
    app.before_request(here.presence.tidy)
    atexit.register(here.runner.stop)
    for module in (api, pages, editor):
        app.register_blueprint(module.bp)
