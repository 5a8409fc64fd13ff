"""What a person can ask for: add, forget, merge, undo, review and init."""
