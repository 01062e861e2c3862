"""Pages and commands for products and their sources."""
