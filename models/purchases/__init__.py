"""Purchase tasks, from draft through authorization to unpaid order."""
