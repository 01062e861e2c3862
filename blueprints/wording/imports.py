"""Words for spreadsheets."""

MESSAGES: dict[str, str] = {}

LABELS: dict[str, str] = {}
