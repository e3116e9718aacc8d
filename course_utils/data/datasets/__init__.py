"""The data sets that the course teaches with."""
