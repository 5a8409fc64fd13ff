"""Source files to documents: a file a format."""
