"""What the model is asked, and the shape of its reply: a file a task."""
