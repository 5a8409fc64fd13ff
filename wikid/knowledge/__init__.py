"""Claims, the identity of subjects, and which page depends on which claim, with all their SQL."""
