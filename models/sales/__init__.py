"""Sales: which one a row is, what was said of it, and the tasks that follow from that."""
