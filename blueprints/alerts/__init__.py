"""The page on which alerts are answered."""
