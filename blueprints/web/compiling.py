"""Templates are compiled once for each language, with their plain messages already translated."""

import re
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

from flask import g
from flask.sansio.app import App
from flask.templating import Environment
from jinja2 import FunctionLoader, Template

from blueprints.web import language

_PLAIN_MESSAGE = re.compile(r"""\b_\((["'])([^"'\\]+)\1\)""")

Globals = MutableMapping[str, Any]


class Templates(Environment):
    def __init__(self, app: App, **options: Any) -> None:
        super().__init__(app, loader=FunctionLoader(self._translated), **options)

    def get_template(
        self, name: str | Template, parent: str | None = None, globals: Globals | None = None
    ) -> Template:
        return super().get_template(f"{g.language}:{name}", parent, globals)

    def make_globals(self, d: Globals | None) -> Globals:
        # Jinja's ChainMap is walked, key by key, at every include and import.
        return super().make_globals(d) if d else self.globals

    def _translated(self, name: str) -> tuple[str, str, None]:
        path = Path(self.app.root_path, "templates", name.partition(":")[2])
        source = path.read_text(encoding="utf-8")
        return _PLAIN_MESSAGE.sub(lambda m: repr(language.translate(m[2])), source), str(path), None
