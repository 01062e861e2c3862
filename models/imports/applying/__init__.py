"""What rows do once they have been read. Each module has `decide` and a table of `EFFECTS`."""
