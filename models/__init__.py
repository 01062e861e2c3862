"""Tables, rules and transactions. Nothing here imports Flask."""
