"""The long-running process: it watches and keeps time, and leaves the work to a worker."""
