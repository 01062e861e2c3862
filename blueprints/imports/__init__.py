"""Importing a spreadsheet, on a page and as a command."""
