"""The start button, batches, and buying by people and devices."""
