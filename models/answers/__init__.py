"""The questions that open alerts ask, and what each answer does."""
