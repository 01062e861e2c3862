"""From the click to the permission to submit: batches, authorizations and attempts."""
