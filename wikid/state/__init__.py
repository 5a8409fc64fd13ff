"""SQLite files in the state folder. Everything in them can be rebuilt from the vault, or lost without harm."""
