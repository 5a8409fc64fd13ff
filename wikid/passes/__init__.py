"""A pass, and what it keeps track of: the queue, attempts, pauses, the backlog, status and notices."""
