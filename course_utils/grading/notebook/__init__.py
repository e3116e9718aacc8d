"""Reading notebooks: a lab's master, and a submission rebuilt on it."""
