"""From bytes to rows (`files`), and from rows to bytes (`output`). Nothing here knows of tasks."""
