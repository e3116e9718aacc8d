"""Distances between features, and the clusters that they form."""
