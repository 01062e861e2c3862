"""Signing in, people, credentials and the audit log."""
