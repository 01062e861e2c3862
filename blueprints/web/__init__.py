"""What all pages and JSON routes share."""
