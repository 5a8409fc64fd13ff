"""Notes as Obsidian sees them: their text, properties and links, and the one writer."""
