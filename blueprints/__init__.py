"""The edge: pages, JSON and commands. Each parses, calls one operation and renders."""
