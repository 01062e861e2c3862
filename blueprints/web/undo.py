"""The Undo button of a confirmation."""

from collections.abc import Sequence

from flask import flash


def confirm(words: str, action: str, **fields: Sequence[str]) -> None:
    """Say what was done, beside a button that posts these fields, and a new key, to `action`."""
    flash({"words": words, "action": action, "fields": fields}, "undo")  # type: ignore[arg-type]
