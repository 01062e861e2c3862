"""Purchase tasks, from draft to unpaid order."""
