"""The overview and the export."""
