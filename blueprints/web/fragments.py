"""Rendered fragments, kept by their inputs. None goes stale: new inputs are a new key."""

from collections.abc import Callable, Hashable
from functools import lru_cache

from flask import Flask, g

MOST_KEPT = 32  # The table has six, and its rows take about 100 KB.


def install(app: Flask) -> None:
    @lru_cache(maxsize=MOST_KEPT, typed=True)
    def render(
        _language: str, _project: str | None, macro: Callable[..., str], *inputs: Hashable
    ) -> str:
        return macro(*inputs)

    app.add_template_filter(tuple, "frozen")

    @app.template_global()
    def kept(macro: Callable[..., str], *inputs: Hashable) -> str:
        """What `macro(*inputs)` renders.

        The macro must be an imported one. Besides its inputs, which must be immutable, it may
        depend only on the settings, the language, the project that links carry, and on the
        refusal being shown: such a page is rare, and nothing is kept for it.
        """
        if "refusal" in g:
            return macro(*inputs)
        return render(g.language, g.get("project_in_links"), macro, *inputs)
