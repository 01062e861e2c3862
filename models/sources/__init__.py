"""Saying where each product is bought, and what follows from that."""
