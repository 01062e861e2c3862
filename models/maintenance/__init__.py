"""Looking after an installation: backup, restore and checks."""
