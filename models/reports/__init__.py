"""Figures and files that are read across tasks and orders."""
