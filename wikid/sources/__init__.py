"""The files that people clip: found, read and cached."""
