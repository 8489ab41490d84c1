"""The state folder: one SQLite database, and the locks that keep its writers in order."""
