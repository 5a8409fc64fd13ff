"""The owner's schema: its files, and the rules that are distilled from them."""
