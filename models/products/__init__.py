"""What the shop sells, and where it buys each thing."""
