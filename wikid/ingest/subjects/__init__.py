"""What a source is about: finding names, telling which are one thing, and which deserve a page."""
