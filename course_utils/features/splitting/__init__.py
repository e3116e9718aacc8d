"""Splitting rows so that nothing leaks from the held-out ones into those that fit a model."""
