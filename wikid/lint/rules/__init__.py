"""A file a rule. See `registry`."""
