"""The task table, the drafts grid and each task's page."""
