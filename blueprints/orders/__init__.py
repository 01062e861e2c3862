"""Orders: review and payment."""
