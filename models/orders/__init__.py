"""The supplier's orders: reports of them, review and payment."""
