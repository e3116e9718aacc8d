"""How much a model relies on each cluster. Start at ``permutation.cluster_importance``."""
