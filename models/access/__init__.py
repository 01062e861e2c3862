"""Who may do what: people, projects, credentials, and the shape of every write."""
