"""Tasks: their fields, states, search and history."""
