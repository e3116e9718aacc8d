"""Splitting rows without leaks, and scoring predictions on the rows held out."""
