"""Stores: their page, and the choice of one on other pages."""
