"""Downloads from Yahoo Finance, and their cache."""
