"""Page formats: rendered from claims, and parsed back."""
