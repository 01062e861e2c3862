"""Words for the local console."""

MESSAGES: dict[str, str] = {}

LABELS: dict[str, str] = {}
