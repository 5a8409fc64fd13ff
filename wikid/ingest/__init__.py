"""A source becomes claims about subjects: a file for each stage."""
