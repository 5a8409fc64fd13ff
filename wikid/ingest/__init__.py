"""Sources to pages: a file a stage, and the operations that take work back."""
