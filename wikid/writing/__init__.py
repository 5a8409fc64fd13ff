"""Prose from claims: what the writer is shown, its draft, and the check."""
