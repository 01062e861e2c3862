"""Words for backups and checks."""

MESSAGES: dict[str, str] = {}

LABELS: dict[str, str] = {}
