"""Words, names and sentences in any language, for search, identity and checks alike."""
