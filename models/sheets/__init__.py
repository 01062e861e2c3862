"""From bytes to rows, and from rows to bytes. Nothing here knows of tasks."""
