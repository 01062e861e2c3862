"""The local console: command tasks, proofs of presence and runs."""
